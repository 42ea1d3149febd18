(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name (enum_class_body)) @enum
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @object
(companion_object name: (_) @name) @object
((companion_object "object" @name !name) @object (#set! name "Companion"))
(type_alias type: (_) @name) @type
(enum_entry (identifier) @name) @constant
(function_declaration [(user_type) (nullable_type)] @qualifier name: (_) @name) @function
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @constructor
(property_declaration [(user_type) (nullable_type)] @qualifier (variable_declaration (identifier) @name)) @property
(property_declaration (variable_declaration (identifier) @name)) @property
(class_parameter ["val" "var"] (identifier) @name) @property
[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter)] @local
