(class_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(object_definition name: (_) @name) @object
(package_object name: (_) @name) @object
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @constant
(full_enum_case name: (_) @name) @class
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(given_definition name: (_) @name) @property
(val_definition pattern: (identifier) @name) @property
(var_definition pattern: (identifier) @name) @property
(val_declaration name: (_) @name) @property
(var_declaration name: (_) @name) @property
(class_parameter ["val" "var"] name: (_) @name) @property
(class_definition "case" (class_parameters (class_parameter name: (_) @name) @property))
[(block) (indented_block) (lambda_expression) (case_block)] @local
