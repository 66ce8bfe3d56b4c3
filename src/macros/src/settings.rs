//! The `#[settings]` attribute.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Fields, ItemStruct, Result};

use crate::pass::defaults_and_docs;

pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "`#[settings]` takes no arguments"));
    }
    let mut item: ItemStruct = syn::parse2(item)?;
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(item.generics, "settings cannot be generic"));
    }
    if !matches!(item.fields, Fields::Named(_)) {
        return Err(Error::new_spanned(item.ident, "settings need fields with names"));
    }
    // The framework finds each value by its field's name, so serde must not rename or skip one.
    let mut attributes = item.fields.iter().flat_map(|field| &field.attrs).chain(&item.attrs);
    if let Some(attribute) = attributes.find(|attribute| attribute.path().is_ident("serde")) {
        return Err(Error::new_spanned(attribute, "settings take no `#[serde]` attributes"));
    }
    let (default_impl, fields) = defaults_and_docs(&mut item)?;
    let name = &item.ident;
    Ok(quote! {
        #[derive(::sic::serde::Serialize, ::sic::serde::Deserialize)]
        #[serde(crate = "::sic::serde", default)]
        #item

        #default_impl

        impl ::sic::framework::SettingsGroup for #name {
            const FIELDS: &'static [::sic::framework::OptionDoc] = &[#(#fields),*];
        }
    })
}
