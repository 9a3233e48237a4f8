use gridloom_model::*;
use gridloom_queueing::{parse, print};

const TEXT: &str = "\
MODEL
TASK
TRACE day.wmsx
END_TASK
SERVICE_CENTERS
CS_0 cs_m 1 4 QUEUES q_m SERVERS serv_m 0 1200.0 30.0 MASTER RoundRobin HOST_LIST cs_c
CS_1 cs_c 2 8 Workqueue QUEUES q_0_c q_1_c SERVERS serv_c 0 2000.0 100.0 0.4
CS_3 cs_net 1 1 QUEUES q_net SERVERS serv_net 1 20.0 40.0 1.5
CS_2 cs_l 1 1 QUEUES q_l SERVERS serv_l 1 10.0 5.0 0.25
END_SERVICE_CENTERS
CONNECTIONS
cs_m cs_l
cs_l cs_net
END_CONNECTIONS
END_MODEL
";

fn expected() -> Model {
    Model::new()
        .with_host(
            Host::new("m", 1200.0)
                .with_load(0.3)
                .with_cores(4)
                .with_master("RoundRobin", ["c"]),
        )
        .with_cluster(Cluster::new("c", 8, 2000.0, 100.0, 0.4).with_head("Workqueue"))
        .with_internet(Internet::new("net", 20.0, 1.5).with_load(0.4))
        .with_link(
            Link::new("l", 10.0, 0.25)
                .with_load(0.05)
                .with_ends("m", "net"),
        )
        .with_load(Load::Trace(TraceLoad::new("day.wmsx")))
}

#[test]
fn it_reads_field_by_field_and_prints_back() {
    assert_eq!(parse(TEXT).unwrap().model, expected());
    assert_eq!(
        print(&expected()),
        Printed::new(TEXT.to_owned(), Vec::new())
    );
}

#[test]
fn every_published_spelling_gives_the_same_model() {
    let portuguese = "MODELO CONEXOES l net m l FIM_CONEXOES
        CENTROS_DE_SERVICOS
        SC_2 l 1 1 FILAS f SERVIDORES s 1 10,0 0,05 0,25
        SC_3 net 1 1 FILAS f SERVIDORES s 1 20 0,4 1,5
        SC_0 m 1 4 FILAS f SERVIDORES s 0 1200 0,3 MESTRE RoundRobin LMAQ c
        SC_1 c 2 8 Workqueue FILAS f g SERVIDORES s 0 2000 100 0,4
        FIM_CENTROS_DE_SERVICOS TAREFA TRACE day.wmsx FIM_TAREFA FIM_MODELO";
    for text in [
        portuguese,
        &TEXT.replace("CS_", "SC_"),
        &TEXT.replace("HOST_LIST cs_c", "LMAQ c"),
        &TEXT.replace('\n', " "),
    ] {
        assert_eq!(parse(text).unwrap().model, expected(), "{text}");
    }
}

#[test]
fn each_fault_is_one_error_at_its_place() {
    #[rustfmt::skip]
    let cases = [
        ("CS_3", "CS_4", "line 8, column 1: expected CS_0, CS_1"),
        ("SERVERS serv_l", "SERVRS serv_l", "line 9, column 26: expected SERVERS, found `SERVRS` (did you mean `SERVERS`?)"),
        ("serv_l 1", "serv_l 0", "line 9, column 41: expected 1, which marks a communication server, found 0"),
        ("cs_l cs_net\n", "", "line 12, column 1: link `l` is connected at this end only"),
        ("cs_l cs_net", "cs_l cs_net cs_l cs_c", "link `l` already has `net` at this end"),
        ("cs_l cs_net", "cs_l cs_net cs_m cs_c", "must have a link at exactly one of its ends"),
        ("cs_m cs_l", "cs_m cs_ll", "line 12, column 6: no centre is named `ll` (did you mean `l`?)"),
        ("cs_l cs_net", "cs_l", "line 13, column 1: expected the centre that the connection reaches"),
        ("END_TASK\n", "", "expected END_TASK"),
        ("END_MODEL", "", "found the end of the text"),
        ("END_MODEL", "END_MODEL more", "expected the end of the text, found `more`"),
        ("MODEL\nTASK", "TASK", "line 1, column 1: expected MODEL, found `TASK`"),
        ("END_TASK", "FIM_TAREFA", "are mixed"),
    ];
    for (old, new, expected) in cases {
        let errors = parse(&TEXT.replace(old, new)).unwrap_err().to_string();
        assert!(
            errors.contains(expected) && errors.lines().count() == 1,
            "{new}\n{errors}"
        );
    }
}
