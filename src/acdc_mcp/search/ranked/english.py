"""What ranking knows about English as programmers write it."""

from acdc_mcp.index.analysis import stems
from acdc_mcp.index.roles import Role


def _stems(text: str) -> list[bytes]:
    return [stems(word)[0] for word in text.encode().split()]


STOP_WORDS = frozenset(
    b"""a about after again all also am an and any are as at be because been before being between both but by can
    could did do does doing don done during each for from had has have having he here how i if in instead into is
    it its just like may me might more most much must my no nor not of on once only or other our out over own per
    please s same several shall she should so some such t than that the their them then there these they this those
    through to too under until up upon us very via was we were what when where whether which while who whose why
    will with within without would you your""".split()
)

POSSIBLE_NAMES = frozenset(
    b"""about after again all any before between both can do done each has into just like may more must not once only
    other over own same should some such then through under until when where while within without""".split()
)
"""The stop words that code also takes as names."""

REPORT_STOP_WORDS = STOP_WORDS | set(
    b"""behavior behaviour bug call doesn example expected fail failed failing fails following gives incorrect
    incorrectly isn issue last problem recent seems traceback unexpected use using work working works wrong""".split()
)
"""The stop words of a long query. Every bug report has them, so they say nothing about its fault."""

WEAK_STEMS = frozenset(
    _stems(
        """implement implementation handle use work code logic function method support manage management define
        operation mechanism provide make based different specific main core internal across inside"""
    )
)
"""Words with which a question points at code, and which say little about it."""

_SPELLINGS = """
    address addr | allocate alloc | application app | argument arg | asynchronous async | attribute attr
    authenticate auth | authorize auth | buffer buf | button btn | calculate calc | callback cb | certificate cert
    channel chan | character char | command cmd | compare cmp | configuration config conf cfg | connection conn
    constant const | context ctx | convert conv | count cnt | current cur | database db | declaration decl
    definition def | delete del | descriptor desc fd | destination dest dst | device dev | dictionary dict
    directory dir | document doc | element elem | environment env | error err | exception exc | execute exec
    expression expr | extension ext | filesystem fs | format fmt | function func fn | generate gen | header hdr
    identifier id | image img | implementation impl | index idx | information info | initialize init | integer int
    interface iface | interrupt irq | iterator iter | language lang | length len | library lib
    manager mgr | maximum max | memory mem | message msg | minimum min | module mod | namespace ns | network net
    number num | object obj | operation op | option opt | package pkg | packet pkt | parameter param
    password passwd pwd | permission perm | pointer ptr | position pos | previous prev | process proc | property prop
    protocol proto | random rand | receive recv | reference ref | register registration registry reg | regexp regex
    repository repo | request req | response resp res | schedule sched | sequence seq
    signal sig | socket sock | source src | specification spec | statement stmt | statistics stats | string str
    synchronize sync | system sys | template tmpl | temporary temp tmp | transaction txn tx | utility util
    value val | variable var | vector vec | version ver | websocket ws
"""


_RELATED_WORDS = """
    add append insert | array list | background worker | build create make new | cache memoize | callback hook listener
    cancel abort | check validate verify | cipher crypto encrypt | clone copy | close shutdown | color colour
    combine join merge | compare diff | compress gzip zip | concurrent parallel | config configuration option setting
    convert transform | date time | deadline timeout | decode deserialize unmarshal | delete erase remove
    dict dictionary map | digest hash | dir directory folder | dispatch emit send | display print render show
    encode marshal serialize | error exception failure | escape sanitize | exclude ignore skip | execute run
    extension plugin | fetch get load retrieve | find lookup search | helper util utility | initialize setup
    iterate traverse visit walk | job task | begin launch start | length size | lexer scanner tokenize | limit throttle
    lock mutex | login authenticate | monitor observe watch | order sort | persist save store | reply response
    resolution resolve | chunk split | abort halt shutdown stop terminate | uri url | await block wait | blank empty
"""


def _alternatives(groups: str) -> dict[bytes, list[bytes]]:
    found: dict[bytes, list[bytes]] = {}
    for group in map(_stems, groups.strip().replace("\n", "|").split("|")):
        for stem in group:
            found.setdefault(stem, []).extend(other for other in group if other != stem)
    return found


SYNONYMS = _alternatives(_SPELLINGS)
"""For a stem, the stems of its usual short and long forms in code."""
RELATED = _alternatives(_RELATED_WORDS)
"""For a stem, those of the other words that programmers use for the same thing."""

ROLE_BY_STEM = {
    stem: role
    for role, words in {
        Role.TEST: "test unittest fixture mock",
        Role.EXAMPLE: "example sample demo benchmark tutorial",
        Role.DOC: "doc documentation readme guide tutorial install installation faq contribute md rst",
        Role.VENDORED: "vendor",
        Role.GENERATED: "lockfile minified",
        Role.DATA: "yaml yml toml workflow",
        Role.HISTORY: "changelog license licence",
        Role.LEGACY: "legacy deprecated compat",
    }.items()
    for stem in _stems(words)
}
"""The words with which a query asks for a kind of file that is otherwise lowered."""
