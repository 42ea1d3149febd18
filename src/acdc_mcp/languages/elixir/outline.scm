; To the grammar, every definition is a call of a macro.
((call target: (identifier) @_call (arguments . (alias) @name)) @module (#eq? @_call "defmodule"))
((call target: (identifier) @_call (arguments . (alias) @name)) @interface (#eq? @_call "defprotocol"))
((call target: (identifier) @_call (arguments . (alias) @qualifier (keywords . (pair value: (alias) @name)))) @scope
  (#eq? @_call "defimpl"))

((call target: (identifier) @_call (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])) @function
  (#any-of? @_call "def" "defp" "defdelegate" "defn" "defnp"))
((call target: (identifier) @_call (arguments . (binary_operator operator: _ @name))) @function
  (#any-of? @_call "def" "defp" "defmacro" "defmacrop")
  (#not-eq? @name "when"))
((call target: (identifier) @_call (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])) @macro
  (#any-of? @_call "defmacro" "defmacrop" "defguard" "defguardp"))

((unary_operator operator: "@" operand: (call target: (identifier) @_attribute
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")))) @type
  (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute (arguments [
    (binary_operator left: (call target: (identifier) @name) operator: "::")
    (binary_operator left: (binary_operator left: (call target: (identifier) @name)) operator: "when")]))) @callback
  (#any-of? @_attribute "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @name)) @constant
  (#not-match? @name "^((module|type)?doc|spec|impl|typep?|opaque|(macro)?callback|behaviour|derive|deprecated)$")
  (#not-match? @name "^((before_|after_)?compile|dialyzer|enforce_keys|optional_callbacks|(module|describe)?tag)$"))
