"""What a digest ignores, and what it must not."""

import pytest

from pensieve.code.definitions import outline

# Each pair is put in place of `@@`, within the definition `f`.
FRAMES = {
    "py": "def f():\n    @@\n",
    "js": "function f() {\n@@\n}",
    "ts": "function f() {\n@@\n}",
    "go": "package a\nfunc f() {\n@@\n}",
    "rs": "fn f() {\n@@\n}",
    "java": "class f {\n@@\n}",
    "cs": "class f {\n@@\n}",
    "cpp": "void f() {\n@@\n}",
    "rb": "def f\n@@\nend",
    "sh": "f() {\n@@\n}",
}


def digest(suffix, text):
    return outline(f"a.{suffix}", text).find("f").digest


def framed(suffix, body):
    return digest(suffix, FRAMES[suffix].replace("@@", body))


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("py", '"""Doc."""\n    a  # Why.', "a"),
        ("py", r"""a = u'it\'s' '\xAB'""", r'''a = "it's\xab"'''),
        ("py", "a = F'{b+1}' '{c}'", 'a = f"{b + 1}{{c}}"'),
        ("py", "a = 0XFF, 1E+5, .5, 1.", "a = (0xff, 1e5, 0.5, 1.0,)"),
        ("py", "return (a) + \\\n (b * c)", "return (a + b * c)"),
        ("py", "for (a, b) in c: d; e", "for a, b in c:\n        d\n        e"),
        ("py", "with a as b, c: pass", "with (a as b, c,): pass"),
        ("py", "with a, c: pass", "with (a, c,): pass"),
        ("py", "with a as b: pass", "with (a as b,): pass"),
        ("py", "from a import (b,)", "from a import b"),
        ("py", "match a:\n        case b, c,: d", "match a:\n        case (b, c): d"),
        ("js", "/a/ig", "/a/gi"),
        ("js", "a && (b && c)", "a && b && c"),
        ("js", "(a.b.c).d", "a.b.c.d"),
        ("js", "<a>b{/* Why. */}</a>", "<a>b</a>"),
        ("go", "a()\n;\nb()", "a()\nb()"),
        ("go", "g := func() (int) { return 1 }", "g := func() int { return 1 }"),
        ("rb", "if g(<<~A)\n  b\nA\nh\nend", "if g(<<~A)\n    b\nA\nh\nend"),
        ("sh", "cat <<-A\n\tb\n\tc\n\tA", "cat <<-A\nb\n\t\tc\nA"),
        ("rs", "macro_rules! m { () => {} }", "macro_rules! m { () => {}; }"),
        ("py", "class A(): pass", "class A: pass"),
        ("js", "g('a', x => x, {'k': 1.50,},);", 'g("a", (x) => x, {k: 1.5})'),
        ("js", "a = b && c || new D;;", "a = (b && c) || new D()"),
        (
            "js",
            "return <a b='c'>d <i/> e</a>",
            'return (<a b="c">\n d{" "}\n <i />{" "}\n e\n</a>)',
        ),
        ("ts", "type A = | 'a' | {b: 1, c: 2}", 'type A = "a" | {b: 1; c: 2;};'),
        ("go", "if (a) { g(1,\n); h() }", "if a {\ng(1)\nh()\n}"),
        ("rs", "match a { 1 => { b } 2 => { return; } }", "match a { 1 => b, 2 => return, }"),
        ("rs", "g(|x| { x },); m!(h(|x| { x },));", "g(|x| x); m!(h(|x| x));"),
        ("rs", "use b::{d, c}; use a::{e};", "use a::e; use b::{c, d};"),
        ("java", 'final static String a = "b" + "c";', 'static final String a = "bc";'),
        ("java", "List<List<A> > a; /** Doc. */", "List<List<A>> a;"),
        ("cs", "/// A.\nint[] a = {1,};", "int[] a = { 1 };"),
        ("cpp", 'g("a" /* b */ "c");\n#define A 1+\\\n 2 // d', 'g("ac");\n#  define A 1 + 2'),
        ("rb", "g 'a'; h { b }", 'g("a")\nh do\nb\nend'),
        ("rb", "g(<<~A)\n  b\nA", "g(<<~A)\n    b\n  A"),
        ("sh", "for a in `b`; do c; done", "for a in $(b)\ndo\n  c\ndone"),
    ],
)
def test_formatting_does_not_count(suffix, one, other):
    assert framed(suffix, one) == framed(suffix, other)


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("py", "a = 'b c'", "a = 'b  c'"),
        ("py", "a = 'b'", "a = b'b'"),
        ("py", r"a = '\n'", r"a = r'\n'"),
        ("py", "a = '{b}'", "a = f'{b}'"),
        ("py", "a = f'{b: d}'", "a = f'{b:d}'"),
        ("py", "a = f'{b = }'", "a = f'{b=}'"),
        ("py", "'a', 'b'", "'a', 'c'"),
        ("py", "a = 1.0", "a = 1"),
        ("py", "a = 100", "a = 10"),
        ("py", "a = 1.05", "a = 1.5"),
        ("py", "a = 1.5e10", "a = 1.5e1"),
        ("py", "if a:\n        b\n        c", "if a:\n        b\n    c"),
        ("py", "(a + b) * c", "a + b * c"),
        ("py", "a - (b - c)", "a - b - c"),
        ("py", "(a ** b) ** c", "a ** b ** c"),
        ("py", "(a < b) < c", "a < b < c"),
        ("py", "(not a) == b", "not a == b"),
        ("py", "(await a).b", "await a.b"),
        ("py", "(a if b else c) if d else e", "a if b else c if d else e"),
        ("py", "a = (1,)", "a = (1)"),
        ("py", "a[1,]", "a[1]"),
        ("py", "a, = b", "a = b"),
        ("py", "g((a, b))", "g(a, b)"),
        ("py", "assert (a, b)", "assert a, b"),
        ("js", "return\na", "return a"),
        ("js", "if (a); b", "if (a) b"),
        ("js", "for (;a;) {}", "for (a;;) {}"),
        ("js", "a = [b,,]", "a = [b,]"),
        ("js", "g((a, b))", "g(a, b)"),
        ("js", "(a?.b).c", "a?.b.c"),
        ("js", "(a?.b.c).d", "a?.b.c.d"),
        ("js", "new (a())()", "new a()()"),
        ("js", "a = () => ({})", "a = () => {}"),
        ("js", "a = - -b", "a = --b"),
        ("js", "a = `b ${c}`", "a = `b${c}`"),
        ("js", "a = /b c/", "a = /bc/"),
        ("js", "<a>b <i/></a>", "<a>b\n<i/></a>"),
        ("ts", "let a: (B | C)[]", "let a: B | C[]"),
        ("go", "a = (*b).c", "a = *b.c"),
        ("rs", "g((1,))", "g((1))"),
        ("rs", "m!((1,))", "m!((1))"),
        ("rs", "g(|| { a; })", "g(|| a)"),
        ("rs", 'r#"a b"#', 'r#"a  b"#'),
        ("cs", 'string a = $"{b:c d}";', 'string a = $"{b:cd}";'),
        ("cpp", "a = b & &c;", "a = b && c;"),
        ("cpp", "#define A (b)", "#define A(b)"),
        ("cpp", '#define A "b // c"', '#define A "b // d"'),
        ("rb", "'#{a}'", '"#{a}"'),
        ("rb", r"'\n'", r'"\n"'),
        ("rb", "a\nb", "a b"),
        ("rb", "g(<<-A)\n  b\nA", "g(<<-A)\n    b\nA"),
        ("sh", 'a b"c"', 'a b "c"'),
        ("sh", "a\nb", "a b"),
        ("sh", 'a "$b"', "a $b"),
        ("sh", "a '$b'", 'a "$b"'),
        ("sh", "cat <<A\nb\n\tc\nA", "cat <<A\nb\nc\nA"),
        ("sh", "a 2>b", "a 2 >b"),
    ],
)
def test_a_real_change_counts(suffix, one, other):
    assert framed(suffix, one) != framed(suffix, other)


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("py", "@a\ndef f(): pass", "@b\ndef f(): pass"),
        ("ts", "class A { @a() f() {} }", "class A { f() {} }"),
        ("js", "export const f = 1", "export let f = 1"),
        ("rs", "#[a]\n// b\nfn f() {}", "fn f() {}"),
        ("java", "class A { int f; }", "class A { long f; }"),
        ("cpp", "template <class A> void f();", "template <int A> void f();"),
        ("cpp", "class A_EXPORT f {};", "class f {};"),
        ("c", "enum { a, f };", "enum { a, b, f };"),
        ("ts", "enum A { a = 1, f }", "enum A { a = 2, f }"),
        ("go", "package a\nconst (\na = iota\nf\n)", "package a\nconst (\na = iota\nb\nf\n)"),
        (
            "rb",
            "class A\n  f = <<~B.strip\n  a\n  B\nend",
            "class A\n  f = <<~B.strip\n  b\n  B\nend",
        ),
    ],
)
def test_what_stands_around_a_definition_and_belongs_to_it_counts(suffix, one, other):
    assert digest(suffix, one) != digest(suffix, other)


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("js", "const a = 1, f = 2;", "\n\nconst f = 2"),
        ("go", "package a\nconst (\na = 1\nf = 2\n)", "package b\nconst f = 2"),
        ("js", "var f = {}; g[f] = 1", "var f = {}"),
        ("cpp", "void f(int); void f();", "void f(); void f(int);"),
    ],
)
def test_neighbours_and_order_do_not_count(suffix, one, other):
    assert digest(suffix, one) == digest(suffix, other)


@pytest.mark.parametrize(
    ("suffix", "body", "stored"),
    [
        ("py", "if a: return (b + 1.0) * g(f'{c!r} d', (e,))", "59b56a327810"),
        ("js", "for (;;) { g(x => <a b='c'>d {`${e}`}</a>, /h/i) }", "75e3e6a5c5fb"),
        ("ts", "interface A { b?: Map<C, Set<'d' | 1>> }", "a39da951a537"),
        ("go", 'switch a { case 1: b(); c("d") }', "e0440a81b42a"),
        ("rs", 'match a { 1 => m!("b", c), _ => g(|| &d) }', "aedf2fd289ee"),
        ("java", '@A public String g() { return "b" + (c >> 1); }', "d447d3826938"),
        ("cs", 'string A => $"{b}" + "c";', "66d2ba873883"),
        ("cpp", "#if A\nstd::vector<B> c{'d', \"e\"};\n#endif", "eb3a6851682b"),
        ("rb", 'a.each { |b| g :c, "d#{b}" if b }', "05d8532c77c6"),
        ("sh", 'if [ -n "$a" ]; then b=$(c -d >e); fi', "62a781e71d83"),
    ],
)
def test_stored_digests_stay_valid(suffix, body, stored):
    """Users' notes hold these. After a grammar upgrade, mend the code and keep the digests."""
    assert framed(suffix, body) == stored
