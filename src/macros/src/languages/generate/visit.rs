//! The `Visit` and `VisitMut` traits, which walk a tree without rebuilding it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use super::{local, names, type_stem};
use crate::languages::grammar::{Body, Definition, Field, Language, Ty, Wrapper};

/// What differs between the two traits.
struct Flavour {
    about: &'static str,
    name: TokenStream,
    lifetime: TokenStream,
    reference: TokenStream,
    borrow: TokenStream,
    suffix: &'static str,
}

pub fn traits(language: &Language) -> TokenStream {
    let shared = Flavour {
        about: "Reads a tree. By default a method walks the node's fields in declaration order.",
        name: quote!(Visit<'tree>),
        lifetime: quote!('tree,),
        reference: quote!(&'tree),
        borrow: quote!(&),
        suffix: "",
    };
    let exclusive = Flavour {
        about: "Edits a tree. By default a method walks the node's fields in declaration order.",
        name: quote!(VisitMut),
        lifetime: quote!(),
        reference: quote!(&mut),
        borrow: quote!(&mut),
        suffix: "_mut",
    };
    [shared, exclusive].iter().map(|flavour| flavour.generate(language)).collect()
}

impl Flavour {
    fn generate(&self, language: &Language) -> TokenStream {
        let Flavour { about, name: trait_name, lifetime, reference, .. } = self;
        let (visitor, node) = (local("visitor"), local("node"));
        let mut methods = TokenStream::new();
        let mut functions = TokenStream::new();
        for definition in &language.types {
            let name = &definition.name;
            let (visit, walk) = (self.function("visit", name), self.function("walk", name));
            let body = self.walk(definition);
            let doc = format!("What `{visit}` does by default, for an override to call.");
            methods.extend(quote! {
                fn #visit(&mut self, #node: #reference #name) {
                    #walk(self, #node)
                }
            });
            functions.extend(quote! {
                #[doc = #doc]
                pub fn #walk<#lifetime __V: #trait_name + ?::std::marker::Sized>(
                    #visitor: &mut __V,
                    #node: #reference #name,
                ) {
                    #body
                }
            });
        }
        quote! {
            #[doc = #about]
            pub trait #trait_name { #methods }
            #functions
        }
    }

    fn function(&self, verb: &str, ty: &Ident) -> Ident {
        format_ident!("{verb}_{}{}", type_stem(ty), self.suffix)
    }

    fn walk(&self, Definition { name, body, .. }: &Definition) -> TokenStream {
        let node = local("node");
        let arm = |path: TokenStream, fields: &[Field]| {
            let names = names(fields);
            let visits = fields.iter().map(|field| self.visit(&field.held(), &field.name));
            quote!(#path { #(#names),* } => { #(#visits)* })
        };
        let arms = match body {
            Body::Alias(ty) => return self.visit(ty, &node),
            _ if body.is_bare_enum() => return quote!(),
            Body::Struct(fields) => arm(quote!(#name), fields),
            Body::Enum(forms) => {
                let arms = forms.iter().map(|form| (&form.name, &form.fields));
                arms.map(|(form, fields)| arm(quote!(#name::#form), fields)).collect()
            }
        };
        quote!(match #node { #arms })
    }

    /// Visits each node that the reference `value` leads to.
    fn visit(&self, ty: &Ty, value: &Ident) -> TokenStream {
        let (visitor, item) = (local("visitor"), local("item"));
        match ty {
            Ty::Own(name) => {
                let visit = self.function("visit", name);
                quote!(#visitor.#visit(#value);)
            }
            Ty::Wrapped(wrapper, inner) if inner.own().is_some() => {
                let (each, borrow) = (self.visit(inner, &item), &self.borrow);
                match wrapper {
                    Wrapper::Box => quote!({ let #item = #borrow **#value; #each }),
                    Wrapper::Vec => quote!(for #item in #value { #each }),
                    Wrapper::Option => {
                        quote!(if let ::std::option::Option::Some(#item) = #value { #each })
                    }
                }
            }
            _ => quote!(),
        }
    }
}
