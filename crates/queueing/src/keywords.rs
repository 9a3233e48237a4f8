//! The keywords, and how they are told from names.

use gridloom_syntax::Input;
use gridloom_syntax::keyword::Keyword;

pub(crate) const MODEL: Keyword = Keyword("MODEL", "MODELO");
pub(crate) const END_MODEL: Keyword = Keyword("END_MODEL", "FIM_MODELO");
pub(crate) const TASK: Keyword = Keyword("TASK", "TAREFA");
pub(crate) const END_TASK: Keyword = Keyword("END_TASK", "FIM_TAREFA");
pub(crate) const CENTRES: Keyword = Keyword("SERVICE_CENTERS", "CENTROS_DE_SERVICOS");
pub(crate) const END_CENTRES: Keyword = Keyword("END_SERVICE_CENTERS", "FIM_CENTROS_DE_SERVICOS");
pub(crate) const CONNECTIONS: Keyword = Keyword("CONNECTIONS", "CONEXOES");
pub(crate) const END_CONNECTIONS: Keyword = Keyword("END_CONNECTIONS", "FIM_CONEXOES");
pub(crate) const QUEUES: Keyword = Keyword("QUEUES", "FILAS");
pub(crate) const SERVERS: Keyword = Keyword("SERVERS", "SERVIDORES");

pub(crate) const HOST: Keyword = Keyword::common("CS_0");
pub(crate) const CLUSTER: Keyword = Keyword::common("CS_1");
pub(crate) const LINK: Keyword = Keyword::common("CS_2");
pub(crate) const INTERNET: Keyword = Keyword::common("CS_3");

/// The kinds of centre, as iSPD and then as the paper's grammar spell them.
pub(crate) const KINDS: &[Keyword] = &[
    HOST,
    CLUSTER,
    LINK,
    INTERNET,
    Keyword::common("SC_0"),
    Keyword::common("SC_1"),
    Keyword::common("SC_2"),
    Keyword::common("SC_3"),
];
pub(crate) const SECTIONS: &[Keyword] = &[TASK, CENTRES, CONNECTIONS, END_MODEL];
const BRACKETS: &[Keyword] = &[CENTRES, END_MODEL, END_TASK, END_CENTRES, END_CONNECTIONS];

/// Whether a section starts or ends at the next token. A centre may be named `task`.
pub(crate) fn is_at_bracket(input: Input<'_>) -> bool {
    input
        .token()
        .is_some_and(|(_, token)| token.is(BRACKETS) || token.is_exactly(SECTIONS))
}

/// Whether a centre, perhaps with a misspelt keyword, starts at the next token. An icon named
/// `0` is `cs_0`, so in lower case a keyword must be followed by a name and a number.
pub(crate) fn starts_centre(input: Input<'_>) -> bool {
    let [Some(first)] = input.peek() else {
        return false;
    };
    if first.is_exactly(KINDS) {
        return true;
    }
    (first.first_on_line || first.is(KINDS))
        && matches!(input.peek(), [_, Some(name), Some(queues), Some(servers)]
            if !first.is_number() && !name.is_number() && queues.is_number() && servers.is_number())
}

/// Whether the next token cannot belong to a list of names.
pub(crate) fn ends_list(input: Input<'_>) -> bool {
    is_at_bracket(input) || starts_centre(input)
}

/// Whether a policy's name or a path needs quotes. Other names are printed with a prefix.
pub(crate) fn is_reserved(name: &str) -> bool {
    let exactly = |keyword: &Keyword| keyword.spellings().contains(&name);
    let lists = [KINDS, SECTIONS, &[gridloom_syntax::keyword::HOST_LIST]];
    lists.into_iter().flatten().any(exactly)
        || BRACKETS
            .iter()
            .chain(&[QUEUES])
            .any(|keyword| keyword.matches(name))
}
