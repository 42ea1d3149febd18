; Serves C++ too. Macros are found by preprocessor.py.
(function_definition declarator: (_) @declarator) @function
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @union
(enum_specifier name: (_) @name body: (_)) @enum
(enumerator name: (_) @name) @constant
(type_definition declarator: (_) @declarator) @type
(declaration declarator: (init_declarator value: (initializer_list) @body) @declarator) @variable
(declaration declarator: (_) @declarator) @variable
(field_declaration declarator: (_) @declarator) @field
(compound_statement) @local
