"""Types that hold one type many times over, as a chain of generic calls makes them."""

from acdc_mcp.semantics.values import Foreign, Symbol, TypeVariable, substituted, union

T, TEXT, NUMBER = Symbol(None, 0), Foreign("str", 0), Foreign("int", 0)


def nested(inner, depth, width):
    for _ in range(depth):
        inner = Foreign("tuple", 0, ((inner,),) * width)
    return inner


def test_a_shared_type_is_hashed_and_substituted_once():
    deep = nested(TEXT, 60, 2)
    assert len(union([(deep,), (deep, NUMBER)])) == 2
    (wide,) = substituted((nested(TypeVariable(T), 5, 200),), ((T, (TEXT,)),))
    for _ in range(5):
        assert wide.args[0][0] is wide.args[-1][0]
        (wide,) = wide.args[0]
    assert wide == TEXT


def test_the_first_meaning_of_a_parameter_counts():
    assert substituted((TypeVariable(T),), ((T, (TEXT,)), (T, (NUMBER,)))) == (TEXT,)
