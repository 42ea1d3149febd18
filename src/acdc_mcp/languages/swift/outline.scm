(class_declaration "extension" (user_type) @name) @scope
(class_declaration "struct" (type_identifier) @name) @struct
(class_declaration "enum" (type_identifier) @name) @enum
(class_declaration (type_identifier) @name) @class
(protocol_declaration (type_identifier) @name) @interface
(typealias_declaration (type_identifier) @name) @type
(associatedtype_declaration (type_identifier) @name) @type
(function_declaration name: (simple_identifier) @name) @function
; An operator. The grammar gives the return type the field `name` too.
((function_declaration name: _ @name) @function (#match? @name "^[-+*/%<>=!&|^~]+$"))
(protocol_function_declaration name: (simple_identifier) @name) @method
(init_declaration "init" @name) @constructor
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name (computed_property) @body) @method
(macro_declaration (simple_identifier) @name) @macro
(enum_entry name: (simple_identifier) @name) @constant
(property_declaration (pattern (simple_identifier) @name) (computed_property) @body) @property
(property_declaration (pattern (simple_identifier) @name)) @property
(protocol_property_declaration (pattern (simple_identifier) @name)) @property
(statements) @local
