//! A language's Rust types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Attribute;

use super::wire::is_wire_attribute;
use crate::languages::grammar::{Body, Definition, Field, Form, Language, Marker, find};

/// Defines the types that are new in `language`, and re-exports the rest from its `relatives`.
pub fn definitions(language: &Language, relatives: &[&Language]) -> TokenStream {
    let one = |definition: &Definition| {
        if language.owns(definition) {
            return define(definition);
        }
        let name = &definition.name;
        let source = relatives.iter().find(|relative| find(&relative.types, name).is_some());
        let source = &source.expect("a type that is not new is a relative's").path;
        quote!(pub use #source::#name;)
    };
    language.types.iter().map(one).collect()
}

fn define(Definition { attributes, name, body, .. }: &Definition) -> TokenStream {
    let attributes = plain(attributes);
    let derive = quote! {
        #[derive(::std::clone::Clone, ::std::fmt::Debug, ::std::hash::Hash, ::std::cmp::PartialEq)]
    };
    match body {
        Body::Alias(ty) => {
            let ty = ty.in_module(&quote!(self));
            quote!(#attributes pub type #name = #ty;)
        }
        Body::Struct(fields) => {
            let fields = fields.iter().map(|each| field(each, quote!(pub)));
            quote!(#derive #attributes pub struct #name { #(#fields),* })
        }
        Body::Enum(forms) => {
            let copy =
                body.is_bare_enum().then(|| quote!(#[derive(::std::marker::Copy, ::std::cmp::Eq)]));
            let forms = forms.iter().map(form);
            quote!(#derive #copy #attributes pub enum #name { #(#forms),* })
        }
    }
}

fn form(Form { attributes, name, fields }: &Form) -> TokenStream {
    let attributes = plain(attributes);
    if fields.is_empty() {
        return quote!(#attributes #name);
    }
    let fields = fields.iter().map(|each| field(each, quote!()));
    quote!(#attributes #name { #(#fields),* })
}

fn field(field: &Field, visibility: TokenStream) -> TokenStream {
    let (attributes, name) = (plain(&field.attributes), &field.name);
    let ty = field.held().in_module(&quote!(self));
    quote!(#attributes #visibility #name: #ty)
}

fn plain(attributes: &[Attribute]) -> TokenStream {
    let is_marker = |attribute| Marker::ALL.iter().any(|marker| marker.is(attribute));
    let kept = attributes.iter().filter(|each| !is_wire_attribute(each) && !is_marker(each));
    quote!(#(#kept)*)
}
