"""What Go's names mean."""

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked, place

LIBRARY = {
    "go.mod": "module example.com/lib/v2\n",
    "wire/wire.go": """\
package wire

import "iter"

type Decoder struct {
	Limit int // +limit-definition
	Next  *Decoder
}

func New() (*Decoder, error) { return &Decoder{Limit: 1}, nil } // +limit +made

type Source interface {
	Decode(into any) error
	Close()
}

type Box[T any] struct{ items []T }

func (b *Box[E]) First() E { return b.items[0] }

func Map[A, B any](items []A, f func(A) B) []B { return nil }

func Clone[S ~[]E, E any](items S) S { return items }

func Last[S ~[]E, E any](items S) E { return items[0] }

type Maker func() *Decoder

type Pool map[string]*Decoder

func (p Pool) All() iter.Seq2[string, *Decoder] { return nil }

const (
	Fast Mode = iota
	Slow
)

type Mode int

func (m Mode) String() string { return "" }
""",
    "wire/methods.go": """\
package wire

func (d *Decoder) Decode(into any) error { // +decode-definition +decode-implementations
	return d.Next.Decode(into) // +decode
}

func (d *Decoder) Close() { flush() } // +flush

type Reading = Decoder

func (d *Reading) Read(p []byte) (int, error) { return 0, nil }
""",
    "wire/flush_unix.go": "//go:build unix\n\npackage wire\n\nfunc flush() {} // @unix\n",
    "wire/flush_windows.go": "package wire\n\nfunc flush() {}\n",
    "wire/export_test.go": "package wire\n\nvar Sample = Decoder{} // +made\n",
    "wire/wire_test.go": """\
package wire_test

import . "example.com/lib/v2/wire"

func flush() { Sample.Decode(nil) } // +decode

func other() { flush() }
""",
    "disk/disk.go": """\
package disk

type Decoder struct{ Limit int }

func (d Decoder) Decode(into any) error { return nil }

type Loose struct{}

func (Loose) Decode(into string) error { return nil }
func (Loose) Close()                   {}
""",
    "odd-folder/odd.go": "package named\n\nfunc Hello() {}\n",
}
APP = {
    "go.mod": "module example.com/acme/app\nrequire example.com/lib/v2 v2.0.0\n"
    "replace example.com/old => ./third/kept\n",
    "third/kept/go.mod": "module example.com/fork\n",
    "third/kept/old.go": "package old\n\nfunc Hello() {} // +hello-definition\n",
    "typed.go": """\
package app

import (
	"example.com/lib/v2/disk"
	w "example.com/lib/v2/wire"
)

type Logged struct{ *w.Decoder } // +sources

type Deep struct{ disk.Decoder }

type Both struct { // +sources
	Deep
	*w.Decoder
}

type Own struct{ Logged } // +sources

func (o Own) Decode(into any) error { // +decode-implementations
	return o.Logged.Decode(into) // +decode
}

type Same = w.Decoder

type Wrapped struct{ w.Source } // +sources

type half struct{}
type Whole struct{ half } // +sources

func (half) Close()                 {}
func (Whole) Decode(into any) error { return nil } // +decode-implementations

func closing(source w.Source, wrapped Wrapped, whole Whole, loose disk.Loose) {
	source.Close() // ?half
	wrapped.Close() // ?half
	whole.Close() // +half
	loose.Close()
}

func typed(source w.Source, box *w.Box[*w.Decoder], pool w.Pool, made w.Maker, held any, c chan Same) {
	d, err := w.New()
	d.Decode(err) // +decode @typed
	Both{}.Decode(nil) // +decode
	Own{}.Decode(nil)
	Deep{}.Decode(nil)
	source.Decode(nil) // ?decode
	box.First().Decode(nil) // +decode
	pool["a"].Decode(nil) // +decode
	made().Decode(nil) // +decode
	held.(*w.Decoder).Decode(nil) // +decode
	held.(disk.Decoder).Decode(nil)
	(<-c).Decode(nil) // +decode
	new(Same).Decode(nil) // +decode
	(*w.Decoder).Decode(d, nil) // +decode
	w.Map([]int{}, func(int) *w.Decoder { return d })[0].Decode(nil) // +decode
	w.Last(w.Clone(append([]Same{}, *d))).Decode(nil) // +decode
	for _, each := range pool {
		each.Decode(nil) // +decode
	}
	for _, each := range pool.All() {
		each.Decode(nil) // +decode
	}
	if d, ok := held.(disk.Decoder); ok {
		d.Decode(nil)
	}
	switch v := held.(type) {
	case *w.Decoder:
		v.Decode(nil) // +decode
	case disk.Decoder:
		v.Decode(nil)
	}
	for _, row := range []struct{ d w.Decoder }{{d: w.Decoder{Limit: 2}}} { // +limit +made
		row.d.Decode(disk.Decoder{Limit: 3}) // +decode
	}
	d.Limit++ // +limit @limit
}

func shadowed(w disk.Decoder) { w.Decode(nil) }
""",
    "foreign.go": """\
package app

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"example.com/lib/v2/odd-folder"
	"example.com/lib/v2/wire"
	"example.com/acme/unlisted"
	"example.com/old"
	"example.com/vendor/pipe"
)

type Client struct{ inner *http.Client } // +client

func foreign(file *os.File, reader io.Reader, all []*wire.Decoder) *Client {
	json.NewDecoder(file).Decode(nil)
	slices.Clone(all)[0].Decode(nil) // ?decode
	unlisted.Open().Decode(nil) // ?decode
	pipe.Open().Decode(nil)
	file.Read(nil)
	reader.Read(nil)
	all[0].Read(nil) // +read
	time.Now().String()
	wire.Slow.String() // +string
	named.Hello() // +named
	old.Hello() // @old
	return &Client{inner: &http.Client{}} // +client
}
""",
    "hard.go": f"""\
package app

import "example.com/lib/v2/wire"

type A struct{{ *B }}
type B struct{{ *A }}

func cyclic(a A) {{ a.Decode(nil) }} // ?decode

func long(d wire.Decoder) {{
	d{".Next" * 10_000}.
		Decode(nil) // ?decode
}}

func broken(d wire.Decoder) {{
	d.Decode(nil) // ?decode
	if if
}}
""",
}
FILES = LIBRARY | APP


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    library, app = Upstream(folder / "library"), Upstream(folder / "app")
    library.commit(LIBRARY)
    app.commit(APP)
    with Cache(folder / "cache") as cache:
        yield cache.serve(library, app)


def ask(server, name, show="callers", **more):
    return listed(server.call("find_symbol", name=name, show=show, limit=100, **more))


@pytest.mark.parametrize(
    ("name", "show", "tag"),
    [
        ("wire.Decoder.Decode", "callers", "decode"),
        ("wire.Decoder.Read", "callers", "read"),
        ("wire.Decoder", "callers", "made"),
        ("half.Close", "callers", "half"),
        ("Mode.String", "callers", "string"),
        ("odd.Hello", "callers", "named"),
        ("wire.Decoder.Limit", "references", "limit"),
        ("http.Client", "references", "client"),
        ("Source.Decode", "implementations", "decode-implementations"),
    ],
)
def test_uses(server, name, show, tag):
    assert ask(server, name, show) == marked(FILES, tag)


@pytest.mark.parametrize(
    ("name", "at", "tag"),
    [
        ("Decode", "typed", "decode-definition"),
        ("Limit", "limit", "limit-definition"),
        ("Hello", "old", "hello-definition"),
    ],
)
def test_a_name_at_a_line_is_its_one_definition(server, name, at, tag):
    assert ask(server, name, "definitions", at=place(FILES, at)) == marked(FILES, tag)


def test_a_function_for_each_platform_is_one_definition(server):
    assert ask(server, "flush", at=place(FILES, "unix")) == marked(FILES, "flush")


def test_an_interface_is_implemented_by_whatever_has_its_methods(server):
    assert ask(server, "wire.Source", "implementations") == marked(FILES, "sources") | {"wire/wire.go:5": True}


def test_a_promoted_method_is_that_of_the_embedded_type(server):
    assert ask(server, "Both.Decode", "definitions") == marked(FILES, "decode-definition")
