"""A change to any one token of a cited definition, or of a constant that it reads, is flagged.

The only exceptions are the formatter rules that are named here.
"""

import random
import re

import pytest

from pensieve.code.definitions import Definition, outline
from tests.support import LONG

# Each cites `f`. What must be watched stands between « and ».
SOURCES = {
    "a.py": r"""«BASE = 0x1F
LIMITS = {"wait": BASE * 2.5, 'tries': [1, -2]}
LIMITS["path"] = r"a\\"
if PROD and not DEBUG:
    MODE = (b"x",)
else:
    MODE = f"{BASE!r:>4} y"
@retry(times=3)
async def f(a, /, b: int = 1, *c, **d) -> list[str]:
    for i, j in zip(a[1:], c):
        if i is not None and (j + 1) * b >= LIMITS["wait"]:
            yield await g(lambda x: x ** 2, key=MODE)
    try:
        b //= ~i
    except (A, B) as error:
        raise C from error»
""",
    "a.js": r"""«const BASE = 10, LIMITS = { wait: BASE * 2.5, "a-b": [1, null] };
LIMITS.path = 'a\n';
export async function f(a, { b = 1 }, ...c) {
  for (let i = 0; i < a.length; i++) { if (!a?.[i] || (b + 1) * i === LIMITS.wait) continue; }
  const g = (x) => `${x} y` ?? /a+/g;
  switch (typeof b) { case "n": return new Map([[1, 2]]); default: throw await g(-b); }
}»
""",
    "a.tsx": r"""«const WAIT: number = 10;
export function f<T extends object>(a: T[], b?: "x" | "y"): Promise<Map<string, T>> {
  let c: { d: number; readonly e: boolean } = a[0]! as any;
  return <p id="q" on={WAIT > 1 ? b : c}>some text <B /></p>;
}»
""",
    "a.go": """package a
«const wait = 10 * time.Second
var names = map[string][]int{"a": {1, 2}}
func f(a, b int, c chan<- *T, d ...string) (n int, err error) {
	for i := 0; i < a; i++ { c <- &T{x: -i}; n += (a &^ b) << 2 }
	if v, ok := names[`k`]; ok && b < -1 { defer g(v[1:], wait, 'c') }
	select { case x := <-e: go h(x.(int)); default: }
	return n, nil
}»
""",
    "a.rs": r"""«const WAIT: u64 = 10 * 2;
static NAME: &str = r#"a"#;
#[inline]
pub fn f<'a, T: Clone>(a: &'a mut [T], b: Option<u8>) -> Result<(u8,), E> {
    let mut c = a.iter().map(|x| g(x, WAIT)).count() as u8;
    match b { Some(0 | 1) if c > 2 => c += 1, None => return Err(E::A), _ => h()? }
    for i in 0..=c { println!("{NAME} {}", (i + 1) * 2); }
    Ok((c,))
}»
""",
    "A.java": r"""class A {
  «static final int BASE = 10;
  private static final long WAIT;»
  static { «WAIT = BASE * 2L»; }
  «@Override
  public synchronized <T> List<T> f(int[] a, String... b) throws E {
    for (int i = 0; i < a.length; i++) { if (!(a[i] >= WAIT) && b != null) break; }
    Runnable r = () -> g("x" + b, 'c', A::h);
    return a == null ? new ArrayList<>() : (List<T>) k(-1);
  }»
}
""",
    "A.cs": r"""class A {
  «const int Base = 10;
  static readonly int[] Waits = { Base * 2, 3 };
  [Obsolete("no")]
  public async Task<int?> f(ref int a, params string[] b) {
    foreach (var s in b) { if (s?.Length is > 2 && !(a++ == Waits[0])) continue; }
    Func<int, string> g = x => $"{x:d} y" + @"z";
    return await H(a) ?? -1;
  }»
}
""",
    "a.c": r"""«#define BASE 10
#define WAIT (BASE * 2)
static const char *names[] = {"a", "b"};
static int f(struct s *a, unsigned b, ...) {
  for (int i = 0; i < WAIT; i++) { if (!a->x[i] && (b & 1) == 0) goto out; }
  b <<= sizeof(*a) - -1;
out:
  return b ? g(&a->y, names[0], 'c') : (int) 1.5f;
}»
""",
    "a.cpp": r"""«constexpr auto kWait = 10u;
template <typename T>
std::vector<T> f(const T& a, T&& b) noexcept {
  auto g = [&a, b](int x) -> bool { return x >= kWait; };
  for (auto& c : a) { std::cout << c << R"(x y)"; delete[] c.p; }
  return {static_cast<T>(b), new T(1)};
}»
""",
    "a.rb": r"""«BASE = 10
LIMITS = { wait: BASE * 2.5, "a" => [1, :b] }.freeze
def f(a, b = 1, *c, d:, &e)
  a.each { |x, y| yield x unless y&.empty? || (b + 1) * 2 >= LIMITS[:wait] }
  @g ||= "#{d} h" =~ /i+/
  case b when 1..2 then raise(E::F, 'j') else -b end
rescue K => error
  nil
end»
""",
    "a.sh": r"""«BASE=10
if [ -n "$CI" ]; then WAIT=$((BASE * 2)); else WAIT=5»; fi
«f() {
  local a="${1:-x}" b=(c d)
  for i in $(ls -l | sort); do [[ $i == *.txt && -f $i ]] || continue; done
  case $a in y|z) sleep "$WAIT" 2>&1 >> 'log file' ;; *) return 1 ;; esac
}»
""",
    "a.toml": '«[f]\nwait = 10\nnames = ["a b", 2.5, true]\nmore = { c = -1 }»\n',
    "a.json": '{«"f": {"wait": 10, "names": ["a b", 2.5, true, null], "more": {"c": -1}}»}\n',
    "a.yml": "«f:\n  wait: 10\n  names: [a b, 2.5, true]\n  more:\n    - c: -1»\n",
    "Net.kt": """«const val WAIT = 10 * 2
fun f(a: Int, b: String? = "x y"): Int {
    return if (a >= WAIT) -a else b!!.length
}»
""",
    "Makefile": "«WAIT ?= 10\nf: build\n\tpytest --timeout $(WAIT) -k 'a b'»\n",
}
TOKEN = re.compile(r"\d+\.\d+\w*|\w+|[-+*/%&|^<>=!?:.~]+|\S")
REPLACEMENTS = (
    """z9 0 7 true not + - * / < > = == && || ! & | . , ; : ? ( ) [ ] { } " ' $ @""".split()
)

# What a formatter may change: its name, and a pattern for the `before‹old›‹new›after` of a change.
FORMATTER_RULES = {
    "a statement's semicolon is optional": r"‹;›‹›",
    "a type's members are parted by a comma or a semicolon": r"‹;›‹,›",
    "a number may end in a point": r"\d‹;›‹\.›",
    "Ruby's `then` is optional": r"‹then›‹;›",
    "in TypeScript, a syntax error after the definition is tolerated": r"‹;›‹[{}]›\n",
}


def hashes(path, text):
    file = outline(path, text)
    found = file.find("f")
    if not isinstance(found, Definition):
        return None
    return {one.name: one.digest for one in (found, *file.constants_read(found))}


def changes(marked, choose):
    """Yield the text before each watched token, the token, a replacement and the text after it."""
    for watched in re.finditer("«([^»]*)»", marked):
        for token in TOKEN.finditer(marked, *watched.span(1)):
            before, after = (
                re.sub("[«»]", "", text)
                for text in (marked[: token.start()], marked[token.end() :])
            )
            for new in ("", "z9", *choose(REPLACEMENTS)):
                if new != token[0]:
                    yield before, token[0], new, after


@pytest.mark.parametrize("path", SOURCES)
def test_a_change_to_any_one_token_is_flagged(path):
    seeded = random.Random(path)
    pinned = hashes(path, re.sub("[«»]", "", SOURCES[path]))
    assert pinned
    unnoticed = []
    for before, old, new, after in changes(
        SOURCES[path], lambda all: all if LONG else seeded.sample(all, 3)
    ):
        now = hashes(path, before + new + after)
        if now and pinned.items() <= now.items():
            change = f"{before[-20:]}‹{old}›‹{new}›{after[:20]}"
            if not any(re.search(rule, change) for rule in FORMATTER_RULES.values()):
                unnoticed.append(change)
    assert unnoticed == []
