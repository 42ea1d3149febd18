; Each name gets the qualifiers with which it is used: `var.region`, `local.tags`, `data.aws_ami.base`.
((block (identifier) @_type . (string_lit) @name . (block_start) @body) @variable
  (#eq? @_type "variable") (#set! qualifier "var"))
((block (identifier) @_type . (string_lit) @name . (block_start) @body) @output (#eq? @_type "output"))
((block (identifier) @_type . (string_lit) @qualifier . (string_lit) @name . (block_start) @body) @resource
  (#eq? @_type "resource"))
((block (identifier) @_type (body (attribute (identifier) @name) @variable))
  (#eq? @_type "locals") (#set! qualifier "local"))
(config_file (body (block (identifier) @qualifier . (string_lit) @qualifier . (string_lit) @name . (block_start) @body) @block))
(config_file (body (block (identifier) @qualifier . (string_lit) @name . (block_start) @body) @block))
