(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(module_declaration name: (_) @name) @module
(method_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @constructor
(compact_constructor_declaration name: (_) @name) @constructor
(enum_constant name: (_) @name) @constant
(constant_declaration (variable_declarator name: (_) @name)) @constant
(field_declaration (modifiers "static" "final") (variable_declarator name: (_) @name)) @constant
(field_declaration (variable_declarator name: (_) @name)) @field
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field))
