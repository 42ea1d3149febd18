(class_definition name: (_) @name) @class
(function_definition name: (_) @name) @function
(assignment left: (identifier) @name right: (lambda body: (_) @body)) @function
(type_alias_statement . (type) @name) @type
(assignment left: (identifier) @name) @variable
(assignment left: (pattern_list (identifier) @name)) @variable
((function_definition name: (_) @_method body: (block (expression_statement
    (assignment left: (attribute object: (identifier) @_self attribute: (_) @name)) @field)))
  (#eq? @_method "__init__") (#eq? @_self "self") (#set! member))
