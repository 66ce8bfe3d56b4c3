//! The traits that take one language's trees to another's: `Rewrite` and `Lower`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::{form_stem, local, map_nodes, names, type_stem};
use crate::languages::grammar::{
    Body, Definition, Field, Form, Language, Marker, Ty, Wrapper, find,
};

struct Method<'a> {
    stem: String,
    /// What the method rewrites, for its doc comment.
    subject: String,
    parameters: Vec<(Ident, Ty)>,
    result: &'a Ident,
    /// There is none where the child differs, so that a pass cannot forget the difference.
    default: Option<TokenStream>,
}

/// One way between two languages, and the names of what is generated for it.
struct Way<'a> {
    from: &'a Language,
    to: &'a Language,
    name: Ident,
    /// What each method's name starts with.
    verb: &'static str,
    /// The same for the functions that hold the methods' defaults.
    default_verb: &'static str,
}

/// From a parent to its child.
pub fn rewrite(parent: &Language, child: &Language) -> TokenStream {
    let name = format_ident!("Rewrite");
    Way { from: parent, to: child, name, verb: "rewrite", default_verb: "rebuild" }.generate()
}

/// From a child back to its parent, by which an extension rejoins the tower that it left.
pub fn lower(parent: &Language, child: &Language) -> TokenStream {
    let name = format_ident!("Lower");
    Way { from: child, to: parent, name, verb: "lower", default_verb: "restore" }.generate()
}

impl Way<'_> {
    fn generate(&self) -> TokenStream {
        let mut methods = Vec::new();
        for old in &self.from.types {
            let Some(new) = find(&self.to.types, &old.name) else { continue };
            methods.push(self.type_method(old, new));
            if let (Body::Enum(old_forms), Body::Enum(new_forms)) = (&old.body, &new.body) {
                methods.extend(
                    old_forms.iter().map(|form| self.form_method(&old.name, form, new_forms)),
                );
            }
        }
        let (items, functions): (Vec<_>, Vec<_>) =
            methods.iter().map(|method| self.items(method)).unzip();
        let hooks = self.hooks();
        let (name, about) =
            (&self.name, format!("Takes a tree from `{}` to `{}`.", self.from.name, self.to.name));
        quote! {
            #[doc = #about]
            ///
            /// A method's default rebuilds the node, with its fields in declaration order. Where the
            /// languages differ there is no default.
            pub trait #name { #(#items)* #hooks }
            #(#functions)*
        }
    }

    fn type_method<'a>(&self, old: &'a Definition, new: &Definition) -> Method<'a> {
        let from = &self.from.path;
        let (name, pass, node) = (&old.name, local("pass"), local("node"));
        let default = match (&old.body, &new.body) {
            (Body::Alias(before), Body::Alias(after)) if before == after => {
                Some(self.spliced(new).unwrap_or_else(|| self.rewritten(after, &node)))
            }
            (Body::Struct(before), Body::Struct(after))
                if after.iter().all(|f| before.contains(f)) =>
            {
                Some(self.rebuilt_struct(name, after))
            }
            (Body::Enum(forms), Body::Enum(new_forms)) => {
                let arms = forms.iter().map(|whole @ Form { name: form, fields, .. }| {
                    let (method, names) = (self.method_name(&form_stem(name, form)), names(fields));
                    let parameters = self.form_parameters(name, whole, new_forms);
                    let arguments = parameters.iter().map(|(name, _)| name);
                    quote!(#from::#name::#form { #(#names),* } => #pass.#method(#(#arguments),*))
                });
                Some(quote!(match #node { #(#arms),* }))
            }
            _ => None,
        };
        let mut parameters = vec![(node, Ty::Own(name.clone()))];
        parameters.extend(self.passed(name));
        Method {
            stem: type_stem(name),
            subject: name.to_string(),
            parameters,
            result: name,
            default,
        }
    }

    fn form_method<'a>(&self, owner: &'a Ident, form: &Form, new_forms: &[Form]) -> Method<'a> {
        let Form { name, fields, .. } = form;
        let (to, rebuilt) = (&self.to.path, self.rewritten_fields(fields));
        Method {
            stem: form_stem(owner, name),
            subject: format!("{owner}::{name}"),
            parameters: self.form_parameters(owner, form, new_forms),
            result: owner,
            default: is_kept(form, new_forms).then(|| quote!(#to::#owner::#name { #rebuilt })),
        }
    }

    /// A form's fields, and then what its node passes, if the form is removed.
    fn form_parameters(&self, owner: &Ident, form: &Form, new_forms: &[Form]) -> Vec<(Ident, Ty)> {
        let own = form.fields.iter().map(|field| (field.name.clone(), field.ty.clone()));
        own.chain(self.passed(owner).filter(|_| !is_kept(form, new_forms))).collect()
    }

    /// The `#[passed]` fields of the struct that holds the enum `kind`, as parameters.
    fn passed(&self, kind: &Ident) -> impl Iterator<Item = (Ident, Ty)> {
        let holds_it = |field: &Field| field.name == "kind" && field.ty.own() == Some(kind);
        let holder = self.from.types.iter().find_map(|definition| match &definition.body {
            Body::Struct(fields) if fields.iter().any(holds_it) => Some(fields),
            _ => None,
        });
        let fields = holder.into_iter().flatten();
        let passed = fields.filter(|field| Marker::Passed.is_in(&field.attributes));
        passed.map(|field| {
            (Ident::new(&field.name.to_string(), Span::mixed_site()), field.ty.clone())
        })
    }

    fn rebuilt_struct(&self, name: &Ident, fields: &[Field]) -> TokenStream {
        let (from, to) = (&self.from.path, &self.to.path);
        let (pass, node, held) = (local("pass"), local("node"), local("held"));
        let kinds = fields.iter().filter(|field| field.name == "kind");
        let passed = kinds.filter_map(|kind| kind.ty.own()).flat_map(|kind| self.passed(kind));
        let copies = passed.map(|(field, _)| quote!(let #field = #node.#field;));
        let lent = fields.iter().filter(|field| Marker::Lent.is_in(&field.attributes));
        let swaps = lent.map(|Field { name, .. }| {
            let hook = format_ident!("lent_{name}");
            quote! {
                if let ::std::option::Option::Some(#held) = #pass.#hook() {
                    ::std::mem::swap(#held, &mut #node.#name);
                }
            }
        });
        let swaps: TokenStream = swaps.collect();
        let (names, fields) = (names(fields), self.rewritten_fields(fields));
        quote! {
            let mut #node = #node;
            #(#copies)*
            #swaps
            let #from::#name { #(#names,)* .. } = #node;
            let mut #node = #to::#name { #fields };
            #swaps
            #node
        }
    }

    /// The default for a `#[spliced]` list.
    fn spliced(&self, list: &Definition) -> Option<TokenStream> {
        let (hook, item_ty) = splice_hook(list)?;
        let [pass, node, item, outer, items] =
            ["pass", "node", "item", "outer", "items"].map(local);
        let rewritten = self.rewritten(item_ty, &item);
        Some(quote! {
            let mut #items = ::std::vec::Vec::with_capacity(#node.len());
            let #outer = #pass.#hook().map(::std::mem::take);
            for #item in #node {
                let #item = #rewritten;
                #items.extend(#pass.#hook().into_iter().flat_map(|added| added.drain(..)));
                #items.push(#item);
            }
            if let ::std::option::Option::Some((added, #outer)) = #pass.#hook().zip(#outer) {
                *added = #outer;
            }
            #items
        })
    }

    /// The methods by which a pass says where it holds what is lent or to be spliced.
    fn hooks(&self) -> TokenStream {
        let to = &self.to.path;
        let hook = |name: Ident, ty: TokenStream, doc: String| {
            quote! {
                #[doc = #doc]
                fn #name(&mut self) -> ::std::option::Option<&mut #ty> { ::std::option::Option::None }
            }
        };
        let mut hooks = TokenStream::new();
        for definition @ Definition { name: owner, body, .. } in &self.to.types {
            if let Some((name, _)) = splice_hook(definition) {
                let doc = format!("What is put here goes before the current item of a `{owner}`.");
                hooks.extend(hook(name, quote!(#to::#owner), doc));
            }
            let Body::Struct(fields) = body else { continue };
            for Field { name, ty, .. } in
                fields.iter().filter(|f| Marker::Lent.is_in(&f.attributes))
            {
                let doc =
                    format!("Where `{owner}::{name}` is held while its `{owner}` is rebuilt.");
                hooks.extend(hook(format_ident!("lent_{name}"), ty.in_module(to), doc));
            }
        }
        hooks
    }

    /// The trait's item, and the free function that holds its default.
    fn items(&self, of: &Method) -> (TokenStream, TokenStream) {
        let (pass, method, result) = (local("pass"), self.method_name(&of.stem), of.result);
        let (name, to) = (&self.name, &self.to.path);
        let names: Vec<&Ident> = of.parameters.iter().map(|(name, _)| name).collect();
        let tys = of.parameters.iter().map(|(_, ty)| ty.in_module(&self.from.path));
        let parameters = quote!(#(#names: #tys),*);
        let doc = format!("Rewrites `{}`.", of.subject);
        let signature = quote!(#[doc = #doc] fn #method(&mut self, #parameters) -> #to::#result);
        let Some(default) = &of.default else { return (quote!(#signature;), quote!()) };

        let function = format_ident!("{}_{}", self.default_verb, of.stem);
        let doc = format!("What `{method}` does by default, for an override to call.");
        let definition = quote! {
            #[doc = #doc]
            pub fn #function<__R: #name + ?::std::marker::Sized>(#pass: &mut __R, #parameters) -> #to::#result {
                #default
            }
        };
        (quote!(#signature { #function(self, #(#names),*) }), definition)
    }

    fn method_name(&self, stem: &str) -> Ident {
        format_ident!("{}_{stem}", self.verb)
    }

    fn rewritten_fields(&self, fields: &[Field]) -> TokenStream {
        let values = fields.iter().map(|field| self.rewritten(&field.ty, &field.name));
        let names = names(fields);
        quote!(#(#names: #values),*)
    }

    fn rewritten(&self, ty: &Ty, value: &Ident) -> TokenStream {
        map_nodes(ty, quote!(#value), &|name, node| {
            let (pass, method) = (local("pass"), self.method_name(&type_stem(name)));
            let passed = self.passed(name).map(|(field, _)| field);
            quote!(#pass.#method(#node #(, #passed)*))
        })
    }
}

fn is_kept(form: &Form, new_forms: &[Form]) -> bool {
    find(new_forms, &form.name).is_some_and(|new| new.fields == form.fields)
}

/// For a `#[spliced]` list, the name of its hook and the type of its items.
fn splice_hook(list: &Definition) -> Option<(Ident, &Ty)> {
    let Body::Alias(Ty::Wrapped(Wrapper::Vec, item)) = &list.body else { return None };
    let hook = format_ident!("spliced_{}", type_stem(&list.name));
    Marker::Spliced.is_in(&list.attributes).then_some((hook, item))
}
