//! The page's files, which are inside the binary.

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../assets/", $path))),)*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "canvas.css",
    "icon.svg",
    "index.html",
    "js/api.js",
    "js/canvas/drag.js",
    "js/canvas/frames.js",
    "js/canvas/gestures.js",
    "js/canvas/keyboard.js",
    "js/canvas/labels.js",
    "js/canvas/palette.js",
    "js/canvas/scene.js",
    "js/canvas/shapes.js",
    "js/canvas/view.js",
    "js/commands.js",
    "js/dialogs.js",
    "js/dom.js",
    "js/draft.js",
    "js/edits.js",
    "js/example.js",
    "js/files.js",
    "js/focus.js",
    "js/groups.js",
    "js/main.js",
    "js/model.js",
    "js/numbers.js",
    "js/opening.js",
    "js/panels/fields.js",
    "js/panels/load.js",
    "js/panels/policies.js",
    "js/panels/problems.js",
    "js/panels/results.js",
    "js/panels/scheduler.js",
    "js/panels/settings.js",
    "js/panels/text.js",
    "js/paste.js",
    "js/picker.js",
    "js/store.js",
    "js/tabs.js",
    "js/types.js",
    "style.css",
];

/// The media type and content of the file at `path`.
pub(crate) fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (_, content) = FILES.iter().find(|(known, _)| *known == path)?;
    let media_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "text/javascript",
    };
    Some((media_type, content))
}
