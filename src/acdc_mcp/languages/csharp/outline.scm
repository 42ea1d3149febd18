(namespace_declaration name: (_) @name) @module
((file_scoped_namespace_declaration name: (_) @name ";" @body) @module (#set! open-ended))
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @constant
(delegate_declaration name: (_) @name) @type
(using_directive name: (_) @name) @alias
(method_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(destructor_declaration name: (_) @name) @method
(operator_declaration operator: _ @name) @method
(conversion_operator_declaration "operator" @name) @method
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @property
(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @property
(event_declaration name: (_) @name (accessor_list) @body) @property
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(field_declaration (modifier "const") (variable_declaration (variable_declarator name: (_) @name))) @constant
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(record_declaration (parameter_list (parameter name: (_) @name) @property))
