; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @method

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @method

; `module.exports = function name() {}` is known by the function's own name.
((assignment_expression left: (_) @_left right: (function_expression name: (_) @name body: (_) @body)) @function
  (#eq? @_left "module.exports"))
(assignment_expression
  left: [(identifier) (member_expression property: (property_identifier))] @name
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @function
; `res.set = res.header = function () {}`
(assignment_expression
  left: (member_expression) @name
  right: (assignment_expression right: (function_expression body: (_) @body))) @function
(assignment_expression right: (class name: (_) @name body: (_) @body)) @class
(arguments (function_expression name: (_) @name) @function)
(return_statement (function_expression name: (_) @name) @function)
(parenthesized_expression (function_expression name: (_) @name) @function)

; `exports.limit = 3`. But `exports.a = a` only passes a definition on, and `void 0` is a compiler's placeholder.
((assignment_expression
  left: (member_expression object: (_) @_object property: (property_identifier) @_property) @name
  right: (_) @_value) @variable
  (#any-of? @_object "exports" "module.exports")
  (#not-eq? @_value @_property)
  (#not-match? @_value "^(void 0|exports\\.\\w+ = [^;]*void 0|require\\([^()]*\\)[\\w.]*)$"))
((assignment_expression left: (_) @_left right: (object (pair key: (property_identifier) @name value: (_) @_value) @variable))
  (#eq? @_left "module.exports")
  (#not-eq? @_value @name)
  (#not-match? @_value "^require\\([^()]*\\)[\\w.]*$"))

; `const a = require("a")` is an import.
((variable_declarator name: (identifier) @name value: (_) @_value) @import
  (#match? @_value "^\\(?(await |_\\w+\\()?(require|import)\\([^()]*\\)[\\w.)]*$"))
(lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant)
(variable_declarator name: (identifier) @name) @variable
; `export const { a, b } = c`. Without `export`, this is how names are imported.
(export_statement (_ (variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name @constant))))

[(arrow_function) (function_expression) (generator_function) (class_static_block)] @local
[(if_statement) (for_statement) (for_in_statement) (while_statement) (try_statement) (switch_statement)] @local
