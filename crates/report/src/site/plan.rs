//! The page for a director.

use gridloom_core::units::{format_count, format_duration, format_number, or_dash};
use gridloom_experiment::site::{Candidate, Plan, Standing};

use crate::chart::{Axis, Bars, Svg};
use crate::wording::capitalised;
use crate::{Page, Table, fidelity};

/// The site as it is, each purchase and each what-if, with its name and its price.
fn each_option(plan: &Plan) -> impl Iterator<Item = (String, Option<&Candidate>, &Standing)> {
    let purchases = plan.purchase.iter().flat_map(|purchase| {
        purchase
            .best
            .iter()
            .chain(&purchase.runners_up)
            .chain(&purchase.largest_tried)
    });
    let purchases = purchases.filter(|candidate| candidate.price > 0.0);
    std::iter::once(("as it is".to_owned(), None, &plan.present))
        .chain(purchases.map(|candidate| {
            (
                format!("buy {}", candidate.describe()),
                Some(candidate),
                &candidate.after,
            )
        }))
        .chain(
            plan.what_ifs
                .iter()
                .map(|what_if| (what_if.name.clone(), None, &what_if.standing)),
        )
}

/// The site as it is, each purchase and each what-if, side by side. Empty columns are left out.
pub fn options(plan: &Plan) -> Table {
    let (wait, kept) = (plan.wait_name(), |kept| {
        format!("{kept} of {}", plan.replications)
    });
    let header = [
        "Option",
        "Price",
        &capitalised(&wait),
        "Range",
        "Level kept in",
        "Change in mean wait",
        "Jobs rejected",
        "Energy (kWh)",
        "Cost of energy",
    ];
    let row = |(name, candidate, standing): (String, Option<&Candidate>, &Standing)| {
        let energy = standing.energy.as_ref();
        [
            Some(name),
            candidate.map(Candidate::describe_price),
            Some(format_duration(standing.wait_s)),
            Some(standing.describe_range()),
            standing.kept_in.map(kept),
            standing.change.map(|change| change.describe()),
            (standing.rejected > 0).then(|| format_count(standing.rejected)),
            energy
                .and_then(|used| used.energy_kwh)
                .map(|kwh| format_number(kwh, 4)),
            energy
                .and_then(|used| used.energy_cost)
                .map(|cost| format_number(cost, 4)),
        ]
    };
    let rows: Vec<_> = each_option(plan).map(row).collect();
    let used: Vec<_> = (0..header.len())
        .filter(|&column| rows.iter().any(|row| row[column].is_some()))
        .collect();
    let cells = rows.iter().map(|row| {
        used.iter()
            .map(|&column| or_dash(row[column].clone(), String::from))
    });
    Table::new(used.iter().map(|&column| header[column])).with_rows(cells)
}

/// The wait under each option, with its range across the replications.
pub fn waits_by_option(plan: &Plan) -> Svg {
    let names = each_option(plan).map(|(name, ..)| name);
    let bars = Bars::new(
        format!("The {} under each option", plan.wait_name()),
        Axis::duration("Wait"),
        names,
    )
    .with_subtitle(format!(
        "Lines show the range in {} replays with slightly different timings",
        plan.replications
    ))
    .with_width(960)
    .with_horizontal_bars()
    .with_series("", each_option(plan).map(|(.., standing)| standing.wait_s))
    .with_error_bars(each_option(plan).map(|(.., standing)| standing.wait_range_s));
    match plan.sla {
        Some(sla) => bars.with_reference(sla.limit, "service level").render(),
        None => bars.render(),
    }
}

/// One page for whoever decides: the question, the answer, its price, how far to trust it, and
/// what was assumed.
pub fn plan_page(plan: &Plan) -> Page {
    let title = if plan.site.is_empty() {
        "Capacity plan".into()
    } else {
        format!("Capacity plan for {}", plan.site)
    };
    let mut page = Page::new(title)
        .with_subtitle(plan.question())
        .with_answer(fidelity::qualified(plan.describe(), Some(&plan.fidelity)));
    let best = plan
        .purchase
        .as_ref()
        .and_then(|purchase| purchase.best.as_ref());
    let (wait, today) = (plan.wait_name(), format_duration(plan.present.wait_s));
    page = match best.filter(|best| best.price > 0.0) {
        Some(best) => page
            .with_detailed_key_figure("Price", best.describe_price(), best.describe())
            .with_detailed_key_figure(
                "Wait afterwards",
                format_duration(best.after.wait_s),
                format!("the {wait}; now {today}"),
            ),
        None => page.with_detailed_key_figure("Wait now", today, format!("the {wait}")),
    };
    page = fidelity::with_verdict(page, &plan.fidelity)
        .with_section(if best.is_some() {
            "The options and their prices"
        } else {
            "The options"
        })
        .with_table(options(plan))
        .with_charts(each_option(plan).nth(1).map(|_| waits_by_option(plan)));
    page = plan.warnings.iter().fold(page, Page::with_warning);
    page = (plan.describe_certainty().into_iter()).fold(page, Page::with_text);
    page = fidelity::with_grounds(page, &plan.fidelity);

    let prices = plan.purchase.iter().flat_map(|purchase| &purchase.prices);
    let prices: Vec<_> = prices
        .map(|(name, price)| format!("{} for {name}", format_number(*price, 12)))
        .collect();
    let mut assumed = vec![format!(
        "The future is taken to be like this log: {} jobs over {}, scheduled by the policy {}.",
        format_count(plan.present.jobs + plan.present.rejected),
        format_duration(plan.span_s),
        plan.policy
    )];
    assumed.extend((!prices.is_empty()).then(|| format!("A node costs {}. New nodes are like the present ones of their type, and join all of that type's partitions.", prices.join(", "))));
    assumed.extend(plan.limits().iter().map(|&limit| limit.to_owned()));
    assumed
        .into_iter()
        .fold(page.with_section("What was assumed"), Page::with_text)
}
