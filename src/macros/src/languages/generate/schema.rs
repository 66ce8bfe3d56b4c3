//! Describes each type as data, from which sic works out its JSON Schema.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Meta};

use super::wire::{is_wire_attribute, serde_settings};
use crate::docs;
use crate::languages::grammar::{Body, Definition, Field, Form, Language, Ty, Wrapper};

/// The constant `NodeType` for a type. `written_as` decides whether its forms are plain strings.
///
/// There is none if the grammar gives serde or schemars settings that the data has no place for,
/// such as `rename`. schemars then derives the schema.
pub fn node_type(
    definition: &Definition,
    written_as: &Definition,
    language: &Language,
) -> Option<TokenStream> {
    let fields = |fields: &[Field]| {
        let fields = fields.iter().map(|each| field(each, language)).collect::<Option<Vec<_>>>()?;
        Some(quote!(&[#(#fields),*]))
    };
    let form = |Form { attributes, name, fields: own }: &Form| {
        let (name, about, fields) = (name.unraw().to_string(), about(attributes)?, fields(own)?);
        Some(quote!(::sic::framework::NodeForm { name: #name, about: #about, fields: #fields }))
    };
    let body = match &definition.body {
        Body::Alias(_) => unreachable!("an alias is written as what it stands for"),
        Body::Struct(own) => {
            let fields = fields(own)?;
            quote!(Struct(#fields))
        }
        Body::Enum(forms) => {
            let forms = forms.iter().map(form).collect::<Option<Vec<_>>>()?;
            let case = if written_as.body.is_bare_enum() { quote!(Names) } else { quote!(Enum) };
            quote!(#case(&[#(#forms),*]))
        }
    };
    let about = about(&definition.attributes)?;
    Some(quote! {
        ::sic::framework::NodeType { about: #about, body: ::sic::framework::NodeBody::#body }
    })
}

/// The doc comment of a type or form that has no other settings.
fn about(attributes: &[Attribute]) -> Option<String> {
    (!attributes.iter().any(is_wire_attribute)).then(|| docs::of_attributes(attributes))
}

fn field(field: &Field, language: &Language) -> Option<TokenStream> {
    let (mut has_default, mut is_skipped) = (field.partial, field.partial);
    for setting in serde_settings(field) {
        match setting {
            Meta::Path(path) if path.is_ident("default") => has_default = true,
            setting if setting.path().is_ident("skip_serializing_if") => is_skipped = true,
            _ => return None,
        }
    }
    if field.attributes.iter().any(|attribute| attribute.path().is_ident("schemars")) {
        return None;
    }
    let (name, about) = (field.name.unraw().to_string(), docs::of_attributes(&field.attributes));
    let is_required = !has_default && !is_optional(&field.ty, language);
    let default = if has_default && !is_skipped {
        let held = field.ty.in_module(&quote!(self));
        quote!(Some(::sic::framework::NodeField::default_of::<#held>))
    } else {
        quote!(None)
    };
    let ty = field_type(&field.held(), language);
    Some(quote! {
        ::sic::framework::NodeField {
            name: #name,
            about: #about,
            ty: #ty,
            is_required: #is_required,
            default: ::std::option::Option::#default,
        }
    })
}

fn is_optional(ty: &Ty, language: &Language) -> bool {
    match ty {
        Ty::Wrapped(Wrapper::Box, inner) => is_optional(inner, language),
        Ty::Wrapped(wrapper, _) => *wrapper == Wrapper::Option,
        Ty::Own(name) => {
            matches!(&language.definition(name).body, Body::Alias(ty) if is_optional(ty, language))
        }
        Ty::Leaf { .. } => false,
    }
}

fn field_type(ty: &Ty, language: &Language) -> TokenStream {
    if let Ty::Own(name) = ty
        && let Body::Alias(ty) = &language.definition(name).body
    {
        return field_type(ty, language);
    }
    match ty {
        Ty::Wrapped(wrapper, inner) if inner.own().is_some() => {
            let inner = field_type(inner, language);
            match wrapper {
                Wrapper::Box => inner,
                Wrapper::Vec => quote!(::sic::framework::FieldType::List(&#inner)),
                Wrapper::Option => quote!(::sic::framework::FieldType::Optional(&#inner)),
            }
        }
        _ => {
            let ty = ty.in_module(&quote!(self));
            quote!(::sic::framework::FieldType::of::<#ty>())
        }
    }
}
