(class_declaration "extension" (user_type) @name) @scope
(class_declaration "struct" (type_identifier) @name) @struct
(class_declaration "enum" (type_identifier) @name) @enum
(class_declaration (type_identifier) @name) @class
(protocol_declaration (type_identifier) @name) @interface
(typealias_declaration (type_identifier) @name) @type
(associatedtype_declaration (type_identifier) @name) @type
(function_declaration "func" . _ @name) @function
(protocol_function_declaration "func" . _ @name) @method
(init_declaration "init" @name) @constructor
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name (computed_property) @body) @method
(macro_declaration (simple_identifier) @name) @macro
(enum_entry name: (simple_identifier) @name) @constant
(property_declaration (pattern (simple_identifier) @name) (computed_property) @body) @property
(property_declaration (pattern (simple_identifier) @name)) @property
(protocol_property_declaration (pattern (simple_identifier) @name)) @property
(statements) @local
