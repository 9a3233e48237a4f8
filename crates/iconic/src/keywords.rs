//! The keywords, and how they are told from names.
//!
//! Keywords are read in any letter case, yet `cluster` and `master` are natural names. So a
//! word in a list of names ends the list only if it is in capitals, or a statement follows it.

use gridloom_syntax::keyword::{HOST_LIST, Keyword, LOAD_KINDS, MASTER, SLAVE};
use gridloom_syntax::{Input, Token};

pub(crate) const HOST: Keyword = Keyword("HOST", "MAQ");
pub(crate) const CLUSTER: Keyword = Keyword::common("CLUSTER");
pub(crate) const INET: Keyword = Keyword::common("INET");
pub(crate) const LINK: Keyword = Keyword("LINK", "REDE");
pub(crate) const CONNECTS: Keyword = Keyword("CONNECTS", "CONECTA");
pub(crate) const LOAD: Keyword = Keyword("LOAD", "CARGA");

macro_rules! extensions {
    ($($name:ident)*) => {
        $(pub(crate) const $name: Keyword = Keyword::common(stringify!($name));)*
        const EXTENSIONS: &[Keyword] = &[$($name),*];
    };
}

extensions!(
    VERSION USERS ROUTE OUTAGE SUBMIT
    OWNER CORES AT HEADLESS SPLIT SHARED UNCONTENDED
    BOTH VIA BACK DOWN FAILS REPAIR ALL TOP TO
    TASKS WORK DATA BURST POISSON APPLICATION FORMAT
);

pub(crate) const STATEMENTS: &[Keyword] = &[
    HOST, CLUSTER, INET, LINK, LOAD, VERSION, USERS, ROUTE, OUTAGE, SUBMIT,
];
pub(crate) const ICONS: &[Keyword] = &[HOST, CLUSTER, INET, LINK];
pub(crate) const HOST_OPTIONS: &[Keyword] = &[OWNER, CORES, AT];
const EXTENDED_STATEMENTS: &[Keyword] = &[VERSION, USERS, ROUTE, OUTAGE, SUBMIT];

/// Whether a statement, perhaps with a misspelt keyword, starts at the next token.
pub(crate) fn starts_statement(input: Input<'_>) -> bool {
    let [Some(first)] = input.peek() else {
        return false;
    };
    if first.is_exactly(STATEMENTS) || (input.text.extended.get() && first.is(EXTENDED_STATEMENTS))
    {
        return true;
    }
    if !(first.first_on_line || first.is(STATEMENTS))
        || first.text.starts_with('"')
        || first.is_number()
    {
        return false;
    }
    let [_, Some(second), third] = input.peek() else {
        return false;
    };
    if second.is_exactly(LOAD_KINDS) || (first.is(&[LOAD]) && second.is(LOAD_KINDS)) {
        return true;
    }
    // An icon is a keyword, a name and a number.
    let is_name = |token: Token<'_>| {
        let option = token.is(HOST_OPTIONS) || token.is(&[TASKS]);
        let option = option && input.text.extended.get();
        !(token.is_number() || option || token.is_exactly(STATEMENTS) || token.first_on_line)
    };
    is_name(second) && third.is_some_and(|token| token.is_number())
}

/// Whether the next token cannot belong to a list of names.
pub(crate) fn ends_list(input: Input<'_>) -> bool {
    let option = |token: Token<'_>| {
        token.is_exactly(HOST_OPTIONS) || (input.text.extended.get() && token.is(HOST_OPTIONS))
    };
    input.token().is_some_and(|(_, token)| option(token)) || starts_statement(input)
}

/// Whether a name needs quotes in a text without extensions.
pub(crate) fn is_reserved(name: &str) -> bool {
    let lists = [
        STATEMENTS,
        LOAD_KINDS,
        EXTENSIONS,
        &[CONNECTS, MASTER, SLAVE, HOST_LIST],
    ];
    LOAD.matches(name)
        || lists
            .into_iter()
            .flatten()
            .any(|keyword| keyword.spellings().contains(&name))
}

/// Whether a name needs quotes in a text with extensions.
pub(crate) fn is_reserved_with_extensions(name: &str) -> bool {
    is_reserved(name) || EXTENSIONS.iter().any(|keyword| keyword.matches(name))
}
