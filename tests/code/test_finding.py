"""Which names resolve, to what, and on which lines."""

import subprocess
import sys

import pytest

from pensieve.code.definitions import (
    AMBIGUOUS,
    MISSING,
    UNPARSABLE,
    Definition,
    Unresolved,
    is_supported,
    outline,
)

SAMPLES = {
    "pkg/store.py": """\
LIMIT, (LOW, HIGH) = 5, (1, 2)
A = B = 0
type Key[T] = str
try:
    def load(): ...
except ImportError:
    pass
class Store:
    size: int = 3
    @property
    def name(self):
        local = 1
        def inner(): ...
    @name.setter
    def name(self, value): ...
    def load(self): ...
    def close(self): ...
class Pool:
    def close(self): ...
""",
    "app.jsx": """\
export const run = async () => { const local = 1; const step = () => <b/>; };
const { a, b: renamed } = other;
exports.start = function () {};
module.exports.stop = () => {};
Queue.prototype.push = function push() {};
const api = { get() {}, "put": () => {}, retries: 3 };
class View { static count = 0; #secret = 1; render() {} }
""",
    "types.ts": """\
export interface User { id: number; greet(): string }
type Id = string;
enum Color { Red, Green = 4 }
namespace Net.Http { export function get(): void {} }
abstract class Base { abstract run(): void; private size = 1 }
""",
    "internal/server.go": """\
package web
const (
    Low = iota
    High
)
var a, b int
type Server[T any] struct { Port int }
type Handler interface { Serve() }
func (s *Server[T]) Start() { var local int }
func New() {}
""",
    "src/cache.rs": """\
const MAX: u8 = 1;
struct Cache<T> { size: T }
enum Kind { Fast }
impl<T> Cache<T> { fn get() {} }
impl<T> fmt::Display for &Cache<T> { fn fmt() {} }
trait Store { type Item; fn put(); }
mod inner { pub fn help() {} }
macro_rules! check { () => {} }
""",
    "Shop.java": """\
package com.acme;
class Shop {
    static final int MIN = 1, MAX = 2;
    void buy(int count) { int local; }
    enum Size { SMALL }
    record Item(int price) { Item {} }
}
""",
    "Shop.cs": """\
namespace Acme.Sales;
class Shop {
    const int Max = 2;
    public Shop() {}
    public string Name { get; set; }
    T Buy<T>(int count) { void Pay() {} }
    enum Size { Small }
}
""",
    "list.c": """\
#define MAX 5
#define TWICE(x) /* twice */ \\
    ((x) * 2)
typedef struct { int size; } List;
enum color { RED };
static const char *names[] = {"a"};
#ifdef FAST
struct node *first(struct node *list) { int local; }
#endif
int (*handler)(int);
""",
    "db.cpp": """\
namespace db {
class DB_EXPORT Table { public: Table(); int size_; };
template <class T> T& Box<T>::get() const {}
Table::~Table() {}
bool Table::operator<(const Table& other) {}
using Id = int;
}
""",
    "cart.rb": """\
module Shop
  class Cart
    LIMIT = 3
    attr_reader :items
    def empty?; local = 1; end
    def self.build; end
    def total=(value); end
    def <=>(other); end
  end
end
""",
    "build.sh": "export MODE=fast\nbuild-all() { local a=1; }\nfunction log::info { :; }\n",
}
NAMES = {
    "pkg/store.py": """LIMIT LOW HIGH A B Key load Store Store.size Store.name Store.name.inner
        Store.load Store.close Pool Pool.close""",
    "app.jsx": """run run.step a renamed start stop Queue.push Queue.push.push api api.get api.put
        api.retries View View.count View.secret View.render""",
    "types.ts": """User User.id User.greet Id Color Color.Red Color.Green Net.Http Net.Http.get Base
        Base.run Base.size""",
    "internal/server.go": "Low High a b Server Server.Port Handler Handler.Serve Server.Start New",
    "src/cache.rs": """MAX Cache Cache.size Kind Kind.Fast Cache.get Cache.fmt Store Store.Item
        Store.put inner inner.help check""",
    "Shop.java": """Shop Shop.MIN Shop.MAX Shop.buy Shop.Size Shop.Size.SMALL Shop.Item
        Shop.Item.price Shop.Item.Item""",
    "Shop.cs": """Acme.Sales.Shop Acme.Sales.Shop.Max Acme.Sales.Shop.Shop Acme.Sales.Shop.Name
        Acme.Sales.Shop.Buy Acme.Sales.Shop.Buy.Pay Acme.Sales.Shop.Size Acme.Sales.Shop.Size.Small""",
    "list.c": "MAX TWICE List List.size color color.RED names first handler",
    "db.cpp": """db.Table db.Table.Table db.Table.size_ db.Box.get db.Table.~Table
        db.Table.operator< db.Id""",
    "cart.rb": """Shop Shop.Cart Shop.Cart.LIMIT Shop.Cart.items Shop.Cart.empty? Shop.Cart.build
        Shop.Cart.total= Shop.Cart.<=>""",
    "build.sh": "MODE build-all log.info",
}


def find(path, symbol):
    return outline(path, SAMPLES[path]).find(symbol)


@pytest.mark.parametrize("path", SAMPLES)
def test_every_definition_is_listed_and_found(path):
    names = outline(path, SAMPLES[path]).names()
    assert names == NAMES[path].split()
    assert [find(path, name).name for name in names] == names


@pytest.mark.parametrize(
    ("path", "symbol", "name"),
    [
        ("pkg/store.py", "load", "load"),
        ("pkg/store.py", "inner()", "Store.name.inner"),
        ("pkg/store.py", "pkg.store.Store::close", "Store.close"),
        ("app.jsx", "module.exports.start", "start"),
        ("app.jsx", "Queue.prototype.push", "Queue.push"),
        ("app.jsx", "push", "Queue.push"),
        ("app.jsx", "View.#secret", "View.secret"),
        ("internal/server.go", "(*Server).Start", "Server.Start"),
        ("internal/server.go", "web.(*Server).Start", "Server.Start"),
        ("internal/server.go", "web.New", "New"),
        ("src/cache.rs", "crate::cache::Cache<T>::get", "Cache.get"),
        ("Shop.java", "com.acme.Shop#buy()", "Shop.buy"),
        ("Shop.java", "Item", "Shop.Item"),
        ("Shop.cs", "Shop", "Acme.Sales.Shop"),
        ("db.cpp", "db::Box<T>::get", "db.Box.get"),
        ("db.cpp", "Table::operator<", "db.Table.operator<"),
        ("cart.rb", "Shop::Cart#empty?", "Shop.Cart.empty?"),
    ],
)
def test_ways_to_cite(path, symbol, name):
    assert find(path, symbol).name == name


def test_a_short_name_that_fits_two_is_ambiguous():
    assert find("pkg/store.py", "close") == Unresolved(AMBIGUOUS, ("Store.close", "Pool.close"))


@pytest.mark.parametrize("symbol", ["gone", "Pool.load", "Other.load", "local", "", "::"])
def test_missing(symbol):
    assert find("pkg/store.py", symbol) == Unresolved(MISSING)


def test_spans_include_decorators_and_every_definition_of_the_name():
    assert find("pkg/store.py", "Store.name").spans == ((10, 13), (14, 15))
    assert find("internal/server.go", "High").spans == ((4, 4),)
    assert find("list.c", "TWICE").spans == ((2, 3),)
    assert outline("a.rs", "/// Doc.\n#[inline]\nfn f() {\n}\n").find("f").spans == ((2, 4),)
    assert outline("a.c", "/* a\n b */\nint x;\n").find("x").spans == ((3, 3),)


def test_a_file_with_no_grammar_is_read_by_its_lines():
    assert is_supported("a/B.PY")
    assert is_supported("ci.yml")
    assert not is_supported("Makefile")
    assert outline("a.txt", "g\nf\n  h").find("f").spans == ((2, 3),)


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.py", "def f(): pass\ndef g(:\n"), ("a.go", "package a\nfunc f() {}\nfunc g( {\n")],
)
def test_a_file_that_does_not_parse_gives_no_digest(path, text):
    assert outline(path, text).find("f") == Unresolved(UNPARSABLE)
    assert outline(path, text).find("gone") == Unresolved(UNPARSABLE)


def test_in_c_only_errors_within_the_definition_count():
    good = "int f(void) { return 1; }\n"
    found = outline("a.c", good + "int g(void) { return 1 1 +; }\n")
    assert found.find("f") == outline("a.c", good).find("f")
    assert found.find("g") == found.find("gone") == Unresolved(UNPARSABLE)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "f = " + "[" * 5000 + "]" * 5000),
        ("a.py", "f = " + "(" * 5000 + "1" + ")" * 5000),
        ("a.py", "".join(" " * n + "if a:\n" for n in range(600)) + " " * 600 + "f = 'a'"),
        ("a.java", "class f { int a = 1" + " + 1" * 5000 + "; }"),
        ("a.js", "function f() {" * 3000 + "}" * 3000),
        ("a.py", "\ufefff = '\ud800\0'"),
    ],
    ids=["lists", "parentheses", "indents", "sum", "functions", "characters"],
)
def test_extreme_input_does_not_crash(path, text):
    assert isinstance(outline(path, text).find("f"), Definition | Unresolved)


def test_only_the_parser_that_is_needed_is_loaded():
    script = """
import sys
from pensieve.code.definitions import is_supported, outline
def parsers():
    packages = {name.partition(".")[0] for name in sys.modules}
    return sorted(name for name in packages if name.startswith(("tree_sitter", "yaml", "tomllib")))
is_supported("a.py")
print(parsers())
outline("a.go", "package a")
print(parsers())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[]", "['tree_sitter', 'tree_sitter_go']"]
