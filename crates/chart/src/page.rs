//! One self-contained HTML page.

mod breakpoints;
mod provenance;
mod table;

pub use provenance::Provenance;
pub use table::Table;

use crate::Svg;
use crate::markup::{escaped, put};

const STYLE: &str = include_str!("page/style.css");

#[derive(Debug, Clone)]
enum Block {
    Section(String),
    Text(String),
    Note(String),
    Code(String),
    Chart(Svg),
    Table(Table),
}

#[derive(Debug, Clone)]
struct KeyFigure {
    name: String,
    value: String,
    detail: String,
}

/// A report: one HTML page that works offline, holds no script and leads with its answer.
///
/// The answer, the key figures and the warnings come first, whenever they are added. Everything
/// else follows in the order it is added, and charts in a row sit two abreast. All text is
/// escaped. The page fits a phone and a sheet of A4: charts are redrawn for them, and a table that
/// is too wide shows each row as a card.
#[derive(Debug, Clone)]
pub struct Page {
    title: String,
    subtitle: String,
    answer: String,
    figures: Vec<KeyFigure>,
    warnings: Vec<String>,
    blocks: Vec<Block>,
    provenance: Provenance,
}

impl Page {
    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: String::new(),
            answer: String::new(),
            figures: Vec::new(),
            warnings: Vec::new(),
            blocks: Vec::new(),
            provenance: Provenance::new(),
        }
    }

    /// Says what the page was made from: the input, the policy, the seed.
    #[must_use]
    pub fn with_subtitle(mut self, subtitle: impl Into<String>) -> Self {
        self.subtitle = subtitle.into();
        self
    }

    /// Adds to what the page says of its own making. The inputs and filters stand under the title,
    /// and the whole is the last section.
    #[must_use]
    pub fn with_provenance(mut self, provenance: Provenance) -> Self {
        self.provenance.merge(provenance);
        self
    }

    /// Sets the sentence or two that the reader came for.
    #[must_use]
    pub fn with_answer(mut self, answer: impl Into<String>) -> Self {
        self.answer = answer.into();
        self
    }

    /// Adds a figure, with its unit, to the row under the answer.
    #[must_use]
    pub fn with_key_figure(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.with_detailed_key_figure(name, value, "")
    }

    /// Adds a key figure with a line of small print, such as its interval.
    #[must_use]
    pub fn with_detailed_key_figure(
        mut self,
        name: impl Into<String>,
        value: impl Into<String>,
        detail: impl Into<String>,
    ) -> Self {
        self.figures.push(KeyFigure {
            name: name.into(),
            value: value.into(),
            detail: detail.into(),
        });
        self
    }

    /// Adds a reason to doubt the answer, shown under the key figures.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    /// Starts a section.
    #[must_use]
    pub fn with_section(self, heading: impl Into<String>) -> Self {
        self.with(Block::Section(heading.into()))
    }

    /// Adds a paragraph.
    #[must_use]
    pub fn with_text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    /// Adds a paragraph of small print, such as a method or an assumption.
    #[must_use]
    pub fn with_note(self, note: impl Into<String>) -> Self {
        self.with(Block::Note(note.into()))
    }

    /// Adds text whose lines and spacing matter, such as a command.
    #[must_use]
    pub fn with_code(self, code: impl Into<String>) -> Self {
        self.with(Block::Code(code.into()))
    }

    /// Adds a chart.
    #[must_use]
    pub fn with_chart(self, chart: Svg) -> Self {
        self.with(Block::Chart(chart))
    }

    /// Adds several charts, or an `Option` of one.
    #[must_use]
    pub fn with_charts(self, charts: impl IntoIterator<Item = Svg>) -> Self {
        charts.into_iter().fold(self, Self::with_chart)
    }

    /// Adds a table.
    #[must_use]
    pub fn with_table(self, table: Table) -> Self {
        self.with(Block::Table(table))
    }

    /// The page's charts in order, to save as figures.
    pub fn charts(&self) -> impl Iterator<Item = &Svg> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Chart(chart) => Some(chart),
            _ => None,
        })
    }

    /// The HTML document.
    pub fn render(&self) -> String {
        let mut html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{}</title>\n<style>\n{STYLE}{}</style>\n</head>\n<body>\n",
            escaped(&self.title),
            breakpoints::style(&self.blocks)
        );
        self.write_header(&mut html);
        html.push_str("<main>\n");
        let is_chart = |block: &Block| matches!(block, Block::Chart(_));
        for run in self.blocks.chunk_by(|a, b| is_chart(a) && is_chart(b)) {
            let (open, close) = if is_chart(&run[0]) {
                ("<div class=\"charts\">\n", "</div>\n")
            } else {
                ("", "")
            };
            html.push_str(open);
            run.iter().for_each(|block| block.write(&mut html));
            html.push_str(close);
        }
        self.provenance.write_section(&mut html);
        let version = env!("CARGO_PKG_VERSION");
        put!(
            html,
            "</main>\n<footer>Made with Gridloom {version}</footer>\n</body>\n</html>\n"
        );
        html
    }

    fn write_header(&self, html: &mut String) {
        html.push_str("<header>\n");
        element(html, "h1", "title", &self.title);
        element(html, "p", "subtitle", &self.subtitle);
        self.provenance.write_summary(html);
        element(html, "p", "answer", &self.answer);
        if !self.figures.is_empty() {
            html.push_str("<dl class=\"figures\">\n");
            for figure in &self.figures {
                html.push_str("<div>");
                element(html, "dt", "name", &figure.name);
                element(html, "dd", "value", &figure.value);
                element(html, "dd", "detail", &figure.detail);
                html.push_str("</div>\n");
            }
            html.push_str("</dl>\n");
        }
        for warning in &self.warnings {
            element(html, "p", "warning", warning);
        }
        html.push_str("</header>\n");
    }
}

impl Block {
    fn write(&self, html: &mut String) {
        match self {
            Self::Section(heading) => element(html, "h2", "section", heading),
            Self::Text(text) => element(html, "p", "text", text),
            Self::Note(note) => element(html, "p", "note", note),
            Self::Code(code) => {
                html.push_str("<pre>");
                code.lines()
                    .for_each(|line| put!(*html, "{}\n", escaped(line)));
                html.push_str("</pre>\n");
            }
            Self::Chart(chart) => {
                let class = if chart.is_wide() { "wide" } else { "narrow" };
                put!(*html, "<figure class=\"{class}\">");
                html.extend(chart.drawings.iter().map(|drawing| drawing.text.as_str()));
                html.push_str("</figure>\n");
            }
            Self::Table(table) => table.write(html),
        }
    }
}

/// Writes an element that holds `text`, unless that is empty.
fn element(html: &mut String, tag: &str, class: &str, text: &str) {
    if !text.is_empty() {
        put!(
            *html,
            "<{tag} class=\"{class}\">{}</{tag}>\n",
            escaped(text)
        );
    }
}
