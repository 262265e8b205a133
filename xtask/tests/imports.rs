//! Imports run one way: among the files of each crate, and among its folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::{Item, UseTree, visit::Visit};

/// From the crate's root, such as `["shade", "water"]`.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    /// Each name that `use` brings in, or `*`, with its path and whether it is passed on.
    imported: Vec<(String, Name, bool)>,
    /// Every path in its code.
    paths: Vec<Name>,
}

fn is_test(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| matches!(&attribute.meta, syn::Meta::List(list) if list.tokens.to_string() == "test"))
}

impl Module {
    fn import(&mut self, tree: &UseTree, before: &[String], is_public: bool) {
        let joined = |last: &syn::Ident| [before, &[last.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(path) => return self.import(&path.tree, &joined(&path.ident), is_public),
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.import(tree, before, is_public));
            }
            UseTree::Name(name) if name.ident == "self" => {
                (before[before.len() - 1].clone(), before.to_vec())
            }
            UseTree::Name(name) => (name.ident.to_string(), joined(&name.ident)),
            UseTree::Rename(rename) => (rename.rename.to_string(), joined(&rename.ident)),
            UseTree::Glob(_) => ("*".into(), before.to_vec()),
        };
        self.imported.push((name, path, is_public));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Mod(module) if is_test(&module.attrs) => return,
            Item::Use(import) => {
                return self.import(
                    &import.tree,
                    &[],
                    !matches!(import.vis, syn::Visibility::Inherited),
                );
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(
            path.segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect(),
        );
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// What a macro is given is not parsed, so each run of words and colons in it is taken for a path.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        let text = call.tokens.to_string().replace(" :: ", "::");
        let code: String = text.split('"').step_by(2).collect();
        let runs = code.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        self.paths
            .extend(runs.map(|run| run.split("::").map(String::from).collect()));
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(&mut self, file: &Path, name: Name) {
        let source = syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap();
        let mut module = Module::default();
        module.visit_file(&source);
        let is_folder = name.is_empty() || file.ends_with("mod.rs");
        let folder = if is_folder {
            file.parent().unwrap().to_owned()
        } else {
            file.with_extension("")
        };
        for item in &source.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
                && !is_test(&child.attrs)
            {
                let files = [
                    format!("{}.rs", child.ident),
                    format!("{}/mod.rs", child.ident),
                ]
                .map(|file| folder.join(file));
                // One with a `#[path]` belongs to another crate.
                let Some(file) = files.iter().find(|file| file.exists()) else {
                    continue;
                };
                self.read(file, [&name[..], &[child.ident.to_string()]].concat());
            }
        }
        self.0.insert(name, module);
    }

    /// The module that a path leads to, or that defines what it names. `None` for another crate's.
    fn resolve(&self, from: &[String], path: &[String], depth: u32) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else {
            return Some(from.to_vec());
        };
        let (module, child) = (&self.0[from], [from, &path[..1]].concat());
        let onward =
            |from: &[String], path: &[String]| self.resolve(from, path, depth.checked_sub(1)?);
        match first.as_str() {
            "crate" | "$crate" => onward(&[], rest),
            "self" => onward(from, rest),
            "super" => onward(from.split_last()?.1, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => onward(&child, rest),
            _ if module.defined.contains(first) => Some(from.to_vec()),
            _ => {
                let imported = |name: &'_ str| {
                    module
                        .imported
                        .iter()
                        .filter(|import| import.0 == name)
                        .map(|import| &import.1)
                        .collect::<Vec<_>>()
                };
                match imported(first)[..] {
                    [source, ..] if source.len() > 1 => onward(from, &[source, rest].concat()),
                    _ if self.0.contains_key(&child) => Some(child),
                    _ => imported("*")
                        .into_iter()
                        .find_map(|source| onward(from, &[source, path].concat())),
                }
            }
        }
    }

    /// A module that only passes names on does not depend on them; those who use the names do.
    fn imports(&self) -> BTreeSet<(Name, Name)> {
        let mut imports = BTreeSet::new();
        for (name, module) in &self.0 {
            let private = module.imported.iter().filter(|(name, path, is_public)| {
                name != "*" && !is_public && !self.is_module(path)
            });
            // A lone word that is also a module's name is a variable.
            let named = module
                .paths
                .iter()
                .filter(|path| path.len() > 1 || !self.is_module(path));
            let sources = private
                .map(|import| &import.1)
                .chain(named)
                .filter_map(|path| self.resolve(name, path, 8));
            imports.extend(
                sources
                    .filter(|source| source != name)
                    .map(|source| (name.clone(), source)),
            );
        }
        imports
    }

    fn is_module(&self, path: &[String]) -> bool {
        self.0.keys().any(|name| name.last() == path.last())
    }
}

/// The imports that lie on a cycle, when all that is deeper than `depth` counts as its folder.
fn on_cycles(imports: &BTreeSet<(Name, Name)>, depth: usize) -> Vec<String> {
    let cut = |name: &Name| name[..name.len().min(depth)].join("::");
    let edges: BTreeSet<_> = imports
        .iter()
        .map(|(from, to)| (cut(from), cut(to)))
        .filter(|(from, to)| from != to)
        .collect();
    let leads_back = |(start, next): &&(String, String)| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![next]);
        while let Some(module) = open.pop() {
            open.extend(
                edges
                    .iter()
                    .filter(|edge| edge.0 == *module && seen.insert(&edge.1))
                    .map(|edge| &edge.1),
            );
        }
        seen.contains(start)
    };
    edges
        .iter()
        .filter(leads_back)
        .map(|(from, to)| format!("{from} -> {to}"))
        .collect()
}

fn cycles_in(root: &Path) -> BTreeSet<String> {
    let mut modules = Crate::default();
    modules.read(root, Vec::new());
    let imports = modules.imports();
    (1..=3)
        .flat_map(|depth| on_cycles(&imports, depth))
        .collect()
}

/// Every `lib.rs` and `main.rs` that is not a test's.
fn crate_roots(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| match path.file_name().unwrap().to_str().unwrap() {
            "lib.rs" | "main.rs" => vec![path],
            "target" | "tests" | ".git" => Vec::new(),
            _ if path.is_dir() => crate_roots(&path),
            _ => Vec::new(),
        })
        .collect()
}

#[test]
fn no_module_imports_one_that_imports_it() {
    let roots = crate_roots(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    assert!(roots.len() > 10);
    let cycles = roots
        .iter()
        .map(|root| (root, cycles_in(root)))
        .filter(|(_, cycles)| !cycles.is_empty());
    let report: Vec<_> = cycles
        .map(|(root, cycles)| format!("{}: {cycles:?}", root.display()))
        .collect();
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn a_cycle_is_found_through_a_re_export_a_glob_or_a_macro() {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |name: &str, source: &str| std::fs::write(folder.path().join(name), source).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::A;");
    write("a.rs", "pub struct A(crate::b::B);");
    for (source, imports) in [
        ("pub struct B;", 0),
        ("use crate::A; pub struct B;", 2),
        ("use super::*; pub struct B(A);", 2),
        ("pub struct B; m!(crate::A);", 2),
    ] {
        write("b.rs", source);
        assert_eq!(
            cycles_in(&folder.path().join("lib.rs")).len(),
            imports,
            "{source}"
        );
    }
}
