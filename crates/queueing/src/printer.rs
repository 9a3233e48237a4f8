//! Prints a model as service centres and connections.

use gridloom_model::{Language, Load, Model, Printed};
use gridloom_syntax::lower::{Losses, for_ispd};
use gridloom_syntax::{Printer, load};

use crate::PREFIX;
use crate::keywords::*;

/// `model` as queueing text with English keywords, and what that text cannot hold.
pub fn print(model: &Model) -> Printed {
    print_in(model, Language::English)
}

/// As [`print()`], with the keywords of `language`.
pub fn print_in(model: &Model, language: Language) -> Printed {
    let mut losses = Losses::default();
    note_losses(model, &mut losses);
    let model = for_ispd(model, &mut losses);

    let mut out = Printer::new(language, false, is_reserved);
    out.keyword(MODEL);
    if let Some(tasks) = &model.load {
        load::print(out.end_line().keyword(TASK).end_line(), tasks, PREFIX);
        out.end_line().keyword(END_TASK);
    }
    centres(out.end_line().keyword(CENTRES), &model);
    out.end_line().keyword(END_CENTRES);
    if !model.links.is_empty() {
        out.end_line().keyword(CONNECTIONS);
        for (link, ends) in model
            .links
            .iter()
            .filter_map(|link| Some((&link.name, link.ends.as_ref()?)))
        {
            for (from, to) in [(&ends.from, link), (link, &ends.to)] {
                out.end_line()
                    .name(&format!("{PREFIX}{from}"))
                    .name(&format!("{PREFIX}{to}"));
            }
        }
        out.end_line().keyword(END_CONNECTIONS);
    }
    out.end_line().keyword(END_MODEL);
    losses.note_if(
        out.used_extension && language == Language::Portuguese,
        "iSPD cannot read this text: its grammar has no quoted names, and no fractions in a RANDOM load",
    );
    Printed::new(out.finish(), losses.0)
}

fn note_losses(model: &Model, losses: &mut Losses) {
    let clusters = || model.clusters.iter();
    losses.note(
        "headless clusters get a head, which their master sees as one slave",
        clusters()
            .filter(|cluster| !cluster.head)
            .map(|cluster| &cluster.name),
    );
    losses.note(
        "the nodes of clusters get one core each",
        clusters()
            .filter(|cluster| cluster.cores != 1)
            .map(|cluster| &cluster.name),
    );
    losses.owners(model);
    losses.positions(model);
    match &model.load {
        Some(Load::Trace(trace)) => {
            losses.note_if(
                trace.tasks.is_some(),
                "the number of the trace's tasks is dropped: all of them are run",
            );
            losses.note_if(
                trace.format.is_some(),
                "the trace's format is dropped: the file's own kind decides",
            );
        }
        Some(Load::Machine(loads)) => losses.note(
            "the names of applications are dropped",
            loads.iter().flat_map(|load| &load.application),
        ),
        _ => {}
    }
}

fn centres(out: &mut Printer, model: &Model) {
    // Prints from `QUEUES` to the server's name.
    let queues_and_server = |out: &mut Printer, name: &str, queues: &[&str]| {
        out.keyword(QUEUES);
        for queue in queues {
            out.name(&format!("{queue}{name}"));
        }
        out.keyword(SERVERS).name(&format!("serv_{name}"));
    };
    for host in &model.hosts {
        out.end_line()
            .keyword(HOST)
            .name(&format!("{PREFIX}{}", host.name))
            .word(1)
            .word(host.cores);
        queues_and_server(out, &host.name, &["q_"]);
        out.word(0)
            .real(host.power)
            .load(host.load)
            .role(host.master.as_ref(), PREFIX);
    }
    for cluster in &model.clusters {
        out.end_line()
            .keyword(CLUSTER)
            .name(&format!("{PREFIX}{}", cluster.name))
            .word(2)
            .word(cluster.nodes);
        queues_and_server(
            out.policy(cluster.policy.as_deref()),
            &cluster.name,
            &["q_0_", "q_1_"],
        );
        out.word(0)
            .real(cluster.power)
            .real(cluster.bandwidth)
            .real(cluster.latency);
    }
    let internets = model.internets.iter().map(|node| {
        (
            INTERNET,
            &node.name,
            [node.bandwidth, node.load, node.latency],
        )
    });
    let links = model
        .links
        .iter()
        .map(|link| (LINK, &link.name, [link.bandwidth, link.load, link.latency]));
    for (kind, name, [bandwidth, load, latency]) in internets.chain(links) {
        out.end_line()
            .keyword(kind)
            .name(&format!("{PREFIX}{name}"))
            .word(1)
            .word(1);
        queues_and_server(out, name, &["q_"]);
        out.word(1).real(bandwidth).load(load).real(latency);
    }
}
