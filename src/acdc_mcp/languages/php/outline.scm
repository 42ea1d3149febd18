(namespace_definition name: (_) @name body: (_)) @module
((namespace_definition name: (_) @name !body) @module (#set! open-ended))
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @constant
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(const_declaration (const_element . (name) @name)) @constant
(property_declaration (property_element (variable_name (name) @name))) @property
((function_call_expression function: (name) @_call arguments: (arguments . (argument (string) @name))) @constant
  (#eq? @_call "define"))
((property_promotion_parameter name: (variable_name (name) @name)) @property (#set! member))
