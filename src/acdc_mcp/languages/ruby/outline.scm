(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
((call method: (identifier) @_call arguments: (argument_list . (simple_symbol) @name)) @method
  (#any-of? @_call "alias_method" "define_method"))
((call method: (identifier) @_call arguments: (argument_list (simple_symbol) @name)) @property
  (#any-of? @_call "attr_reader" "attr_writer" "attr_accessor"))
(assignment left: [(constant) (scope_resolution)] @name) @constant
(assignment left: (class_variable) @name) @variable
