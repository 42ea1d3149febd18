(function_declaration name: (_) @name parameters: (_) @head) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition parameters: (_) @head))) @function
(field name: (identifier) @name value: (function_definition parameters: (_) @head)) @function
((assignment_statement (variable_list . name: (identifier) @name) (expression_list . value: (_) @_value)) @import
  (#match? @_value "^require ?(\\([^()]*\\)|[\"'][^\"']*[\"'])[\\w.]*$"))
(variable_declaration (assignment_statement (variable_list name: (identifier) @name)) @variable)
(chunk (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @variable)
[(function_definition) (for_statement) (while_statement) (if_statement)] @local
