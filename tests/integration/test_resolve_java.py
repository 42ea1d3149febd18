"""What Java's names mean."""

import pytest
from support import Cache, Upstream
from support.maven import dependencies
from support.navigation import listed, marked, place
from support.registry import pom_of

LIBRARY = {
    "src/main/java/com/acme/pets/Owner.java": """\
package com.acme.pets;

import java.util.*;
import java.util.function.Supplier;

public class Owner extends Person<Pet> {
    public Owner() { this("anon"); } // +named
    public Owner(String name) {} // +constructor

    public Pet getPet(String name) { return null; }
    public Pet getPet(Integer id) { return null; } // +by-id-definition
    public List<Pet> getPets() { return null; }

    public void pay(int cents) {} // @int
    public void pay(long cents) {} // @long
    public void pay(Object thing) {} // @object
    public void pay(String first, String... rest) {} // @varargs
    public void pay(Runnable later) {} // @runnable
    public void pay(Supplier<Pet> later) {} // @supplier

    @Override
    public void greet(Pet pet) {} // +overrides
    public void greet(String name) {}

    public static Owner anyone() { return new Owner("x"); } // +named
}

class Hidden { static Pet stray; }
""",
    "src/main/java/com/acme/pets/Person.java": """\
package com.acme.pets;

public abstract class Person<T> {
    public T favourite() { return null; }
    public abstract void greet(T other);
    protected void rest() {}
    void walk() { Hidden.stray.feed(); } // +feed
}
""",
    "src/main/java/com/acme/pets/Pet.java": """\
package com.acme.pets;

public class Pet implements Fed { // +fed
    public void feed() {} // +feed-definition
    public void close() {}
    public enum Size { SMALL, LARGE; public Pet sample() { return null; } }
}
""",
    "src/main/java/com/acme/pets/Fed.java": "package com.acme.pets;\n\npublic interface Fed { void feed(); }\n",
    "src/main/java/com/acme/pets/Large.java": "package com.acme.pets;\n\npublic class Large {\n"
    + "  // This puts it over the size limit.\n" * 15_000
    + "  public static Pet one() { return null; } // +large @one\n  Pet two = one(); // +one\n}\n",
    "src/main/java/com/acme/pets/Consumer.java": "package com.acme.pets;\n\npublic interface Consumer { Pet get(); }\n",
    "src/main/java/com/acme/pets/Clinic.java": """\
package com.acme.pets;

class Clinic extends com.vendor.Base {
    void treat(com.acme.unlisted.Ward ward) { ward.patient().feed(); } // ?feed
    void run() {
        treat(null); // +treat
        treat(1, 2); // ?treat
    }
}
""",
    "src/main/java/com/acme/farm/Pet.java": "package com.acme.farm;\n\npublic class Pet { public void feed() {} }\n",
}
APP = {
    "src/app/Types.java": """\
package app;

import static com.acme.pets.Owner.anyone;
import static org.mockito.Mockito.*;

import com.acme.pets.*;
import com.vendor.Pipe;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

class Types {
    record Visit(Pet pet, int day) {}
    com.acme.farm.Pet pet;

    <P extends Pet> void typed(Owner owner, Fed fed, Map<String, List<Pet>> all, Visit visit, Object held, P bounded) {
        pet.feed();
        Pet pet = null;
        pet.feed(); // +feed @typed
        this.pet.feed();
        fed.feed(); // ?feed
        bounded.feed(); // +feed
        anyone().favourite().feed(); // +feed
        all.get("a").get(0).feed(); // +feed
        visit.pet().feed(); // +feed +component
        Pet.Size.values()[0].sample().feed(); // +feed
        ((com.acme.farm.Pet) held).feed();
        if (held instanceof Pet found) found.feed(); // +feed
        if (held instanceof Visit(var unknown, int day)) unknown.feed(); // ?feed
        for (var each : owner.getPets()) each.feed(); // +feed
        owner.getPets().stream().filter(it -> true).forEach(it -> it.feed()); // +feed
        List.of(owner).stream().map(Owner::favourite).findFirst().get().feed(); // +feed
        all.forEach((name, pets) -> pets.get(0).feed()); // +feed
        Consumer<Pet> feeder = it -> it.feed(); // +feed
        Large.one().feed(); // +feed +one @large
        verify(mock(Pet.class)).feed(); // +feed
    }

    void foreign(Pipe pipe, InputStream stream, Pet pet) {
        pipe.feed();
        pipe.next().feed();
        pipe.pass(pet).feed(); // ?feed
        stream.close();
        "text".lines().close();
        pet.close(); // +close
    }

    class Cat extends Pet { // +fed
        void purr() {
            feed(); // +feed
            new Fed() { // +fed
                public void feed() { Cat.this.feed(); } // +feed
            }.feed();
            new Runnable() { public void run() { feed(); } }; // +feed
        }
    }

    int size(Pet.Size size) {
        switch (size) {
            case SMALL: return 1; // +small
            default: return Pet.Size.SMALL.ordinal(); // +small
        }
    }
}
""",
    "src/app/Overloads.java": """\
package app;

import com.acme.pets.Owner;
import com.vendor.Pipe;

class Overloads extends Owner {
    Overloads() { super("mine"); } // +named @super

    void choose(Owner owner, short small, Integer boxed, Pipe pipe) {
        owner.getPet("Rex");
        owner.getPet(1); // +by-id @by-id
        getPet(boxed); // +by-id
        getPet("no. " + boxed);
        getPet(pipe.next()); // ?by-id
        pay(small); // +int
        pay(small * 2L); // +long
        pay(boxed); // +object
        pay("one"); // +object
        pay("one", "two"); // +varargs
        pay(() -> { rest(); }); // +runnable
        pay(() -> favourite()); // +supplier
        new Owner();
        Owner other = new Owner("other"); // +named @new
    }
}
""",
    "src/app/Wild.java": "package app;\n\n"
    + "".join(f"import com.vendor.p{number}.*;\n" for number in range(20))
    + """\
import com.acme.pets.*;
import com.acme.pets.Owner.*;
import java.util.*;
import org.junit.*;

class Wild {
    void run(Consumer mine) { mine.get().feed(); } // +feed
    void other() { anyone().favourite().feed(); } // ?feed
}
""",
    "src/app/Bean.java": """\
package app;

import com.acme.pets.Pet;
import lombok.Data;

@Data
class Bean {
    private Pet pet;
    void use(Bean bean) { bean.getPet().feed(); } // +feed
}
""",
    "src/app/Hard.java": f"""\
package app;

import com.acme.pets.Pet;

class A extends B {{ A next() {{ return this; }} }}
class B extends A {{}}

class Hard {{
    void cyclic(A a) {{ a.feed(); }} // ?feed

    void deep(A a) {{
        a{".next()" * 10_000}
            .feed(); // ?feed
    }}

    void broken(Pet pet) {{
        pet.feed(); // ?feed
        int = ;
    }}
}}
""",
}
FILES = LIBRARY | APP


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    library, app = Upstream(folder / "library"), Upstream(folder / "app")
    library.commit(LIBRARY | {"pom.xml": pom_of("acme:pets:1")})
    app.commit(APP | {"pom.xml": pom_of("acme:app:1", dependencies("acme:pets:1"))})
    with Cache(folder / "cache") as cache:
        yield cache.serve(library, app)


def ask(server, name, show="callers", **more):
    return listed(server.call("find_symbol", name=name, show=show, limit=100, **more))


@pytest.mark.parametrize(
    ("name", "show", "tag"),
    [
        ("com.acme.pets.Pet.feed", "callers", "feed"),
        ("Clinic.treat", "callers", "treat"),
        ("Pet.close", "callers", "close"),
        ("Owner.getPet(Integer)", "callers", "by-id"),
        ("Owner.getPet(Integer)", "definitions", "by-id-definition"),
        ("Owner.Owner(String)", "callers", "named"),
        ("Visit.pet", "callers", "component"),
        ("Size.SMALL", "references", "small"),
        ("Fed", "implementations", "fed"),
        ("Person.greet", "implementations", "overrides"),
        ("Overloads.getPet(Integer)", "definitions", "by-id-definition"),
        ("Cat.feed", "definitions", "feed-definition"),
    ],
)
def test_uses(server, name, show, tag):
    assert ask(server, name, show) == marked(FILES, tag)


def test_a_file_over_the_size_limit_is_read_for_the_uses_of_what_it_defines(server):
    assert ask(server, "one", at=place(FILES, "one")) == marked(FILES, "one")


@pytest.mark.parametrize("overload", ["int", "long", "object", "varargs", "runnable", "supplier"])
def test_a_call_means_one_overload(server, overload):
    assert ask(server, "pay", at=place(FILES, overload)) == marked(FILES, overload)


@pytest.mark.parametrize(
    ("name", "at", "tag"),
    [
        ("feed", "typed", "feed-definition"),
        ("getPet", "by-id", "by-id-definition"),
        ("super", "super", "constructor"),
        ("one", "large", "large"),
        ("Owner", "new", "constructor"),
    ],
)
def test_a_name_at_a_line_is_its_one_definition(server, name, at, tag):
    assert ask(server, name, "definitions", at=place(FILES, at)) == marked(FILES, tag)
