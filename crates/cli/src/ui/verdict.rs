//! How far a replay resembles its log, and what to do if it does not.

use gridloom::experiment::fidelity::Fidelity;

/// The verdict, with a line for each likely cause. `on_site` says that a site was replayed already.
pub(crate) fn verdict(fidelity: &Fidelity, on_site: bool) -> String {
    let mut text = fidelity.describe();
    for cause in &fidelity.causes {
        text += &format!("\n- {} {}", cause.finding, cause.advice);
    }
    if !on_site && fidelity.causes.iter().any(|cause| cause.kind.is_drafted()) {
        text += "\n`gridloom site draft TRACE site.toml` infers such a site from the log, and --site replays on it.";
    }
    text + "\n"
}
