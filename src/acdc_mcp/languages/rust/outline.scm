(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
(enum_variant name: (_) @name) @constant
(field_declaration name: (_) @name) @field
(trait_item name: (_) @name) @trait
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(mod_item name: (_) @name) @module
(macro_definition name: (_) @name . _ @body) @macro
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @variable
(impl_item type: (_) @name) @scope

; `cfg_unix! { fn f() {} }`: to the grammar, the items in a macro's braces are only tokens.
(macro_invocation (token_tree . "{") @items)
