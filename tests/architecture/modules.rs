//! Imports among a crate's top-level modules go one way. Tests and documentation do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// For each module, the other modules that it uses.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn tokens(source: &str) -> Vec<TokenTree> {
    source.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The module behind each name of the crate's root: its own, and those of what the root takes from it.
fn owners(root: &str) -> BTreeMap<String, String> {
    let root = tokens(root);
    let after =
        |keyword| (1..root.len()).filter(|&at| is(&root[at - 1], keyword)).collect::<Vec<_>>();
    let modules = BTreeSet::from_iter(after("mod").into_iter().map(|at| root[at].to_string()));
    let mut owners = BTreeMap::from_iter(modules.iter().map(|name| (name.clone(), name.clone())));
    for at in after("use").into_iter().filter(|&at| modules.contains(&root[at].to_string())) {
        let path = TokenStream::from_iter(root[at..].iter().take_while(|t| !is(t, ";")).cloned());
        for name in path.to_string().split(|c: char| !c.is_alphanumeric() && c != '_') {
            owners.entry(name.to_owned()).or_insert(root[at].to_string());
        }
    }
    owners
}

/// The names that code takes from the crate's root, which lies `depth` modules above it.
fn root_names(code: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    let inside = |group: &proc_macro2::Group| Vec::from_iter(group.stream());
    for (at, token) in code.iter().enumerate() {
        let mut steps = code[at..].chunks(3);
        let mut step =
            |word| steps.next().is_some_and(|s| s.len() == 3 && is(&s[0], word) && is(&s[1], ":"));
        let reached = match token {
            TokenTree::Group(group) => {
                let is_module = at >= 2 && is(&code[at - 2], "mod");
                if !(is_module && is(&code[at - 1], "tests")) {
                    root_names(&inside(group), depth + usize::from(is_module), names);
                }
                None
            }
            _ if is(token, "crate") => step("crate").then_some(at + 3),
            _ => (0..depth).all(|_| step("super")).then_some(at + 3 * depth),
        };
        match reached.and_then(|at| code.get(at)) {
            Some(TokenTree::Group(list)) => {
                let paths = inside(list);
                let firsts = paths.split(|token| is(token, ",")).filter_map(<[_]>::first);
                names.extend(firsts.map(TokenTree::to_string));
            }
            name => names.extend(name.map(TokenTree::to_string)),
        }
    }
}

/// The same for the module at `path`, which is a file without its extension, a folder or both.
fn names_in(path: &Path, depth: usize, names: &mut BTreeSet<String>) {
    for file in [path.with_extension("rs"), path.join("mod.rs")].iter().filter(|file| file.exists())
    {
        root_names(&tokens(&fs::read_to_string(file).unwrap()), depth, names);
    }
    let children = fs::read_dir(path).into_iter().flatten();
    for child in children.map(|entry| entry.unwrap().path().with_extension("")) {
        if !child.ends_with("mod") && !child.ends_with("tests") {
            names_in(&child, depth + 1, names);
        }
    }
}

fn imports(root: &Path) -> Imports {
    let owners = owners(&fs::read_to_string(root).unwrap());
    let modules = BTreeSet::from_iter(owners.values().filter(|&module| module != "tests"));
    let of_module = |module: &String| {
        let mut names = BTreeSet::new();
        names_in(&root.with_file_name(module), 1, &mut names);
        let used = names.iter().filter_map(|name| owners.get(name)).filter(|&used| used != module);
        (module.clone(), used.cloned().collect())
    };
    modules.into_iter().map(of_module).collect()
}

/// What is left once the modules at either end of every chain are taken away.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        let is_used = |module: &String| before.values().any(|used| used.contains(module));
        imports.retain(|module, used| {
            used.retain(|used| before.contains_key(used));
            !used.is_empty() && is_used(module)
        });
        if imports == before {
            return imports;
        }
    }
}

#[track_caller]
fn assert_one_way(root: &str) {
    let imports = imports(Path::new(root));
    assert!(imports.values().any(|used| !used.is_empty()), "{root} shows no imports");
    assert_eq!(circles(imports), Imports::new(), "these modules of {root} import each other");
}

#[test]
fn the_facade_has_no_circle() {
    assert_one_way("crates/reid/src/lib.rs");
}

#[test]
fn the_command_has_no_circle() {
    assert_one_way("crates/reid-cli/src/main.rs");
}

#[test]
fn the_server_has_no_circle() {
    assert_one_way("crates/reid-serve/src/lib.rs");
}

#[test]
fn the_data_crate_has_no_circle() {
    assert_one_way("crates/reid-data/src/lib.rs");
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let circle_with = |inner: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("low")).unwrap();
        for (file, source) in [
            ("lib.rs", "mod top; mod high; mod low; pub use high::{High, Other};"),
            ("top.rs", "use crate::High;"),
            ("high.rs", "use super::low::Low;"),
            ("low/mod.rs", "mod inner;"),
            ("low/inner.rs", inner),
        ] {
            fs::write(folder.path().join(file), source).unwrap();
        }
        Vec::from_iter(circles(imports(&folder.path().join("lib.rs"))).into_keys())
    };
    for closing in [
        "use crate::high::High;",
        "use crate::{low::Low, Other};",
        "fn f() { super::super::High::new(); }",
        "mod deeper { use super::super::super::high; }",
    ] {
        assert_eq!(circle_with(closing), ["high", "low"], "{closing}");
    }
    for harmless in [
        "/// [`crate::High`]\npub(crate) fn f() {}",
        "use super::High;",
        "mod tests { use crate::High; }",
    ] {
        assert!(circle_with(harmless).is_empty(), "{harmless}");
    }
}
