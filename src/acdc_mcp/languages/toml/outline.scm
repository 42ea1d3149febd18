(table [(bare_key) (quoted_key) (dotted_key)] @name "]" @head) @key
(table_array_element [(bare_key) (quoted_key) (dotted_key)] @name "]]" @head) @key
(pair . [(bare_key) (quoted_key) (dotted_key)] @name) @key
