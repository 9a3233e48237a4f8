//! With a real browser's fonts, no text in a chart overlaps other text or is cut off.

use std::path::Path;
use std::process::Command;

use crate::gallery;

const INSPECT: &str = r#"<script>
const faults = [];
// A figure holds its chart at several widths, and shows one.
const charts = [...document.querySelectorAll("figure > svg")].filter((chart) => chart.checkVisibility());
for (const chart of charts) {
  const edge = chart.getBoundingClientRect();
  const boxes = [...chart.querySelectorAll("text")].map((t) => [t.textContent, t.getBoundingClientRect()]);
  boxes.forEach(([text, a], index) => {
    if (a.left < edge.left || a.right > edge.right || a.top < edge.top || a.bottom > edge.bottom) faults.push(`cut off: ${text}`);
    for (const [other, b] of boxes.slice(0, index)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) faults.push(`${text} overlaps ${other}`);
    }
  });
}
document.body.textContent = `${charts.length} charts, faults: [${faults}]`;
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn no_text_overlaps_or_is_cut_off() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gallery");
    std::fs::create_dir_all(&folder).unwrap();
    let page = gallery::page();
    std::fs::write(folder.join("gallery.html"), page.render()).unwrap();
    // The page's own policy would block the inspecting script.
    let inspected = page.render().replace("Content-Security-Policy", "x") + INSPECT;
    std::fs::write(folder.join("inspected.html"), inspected).unwrap();

    let is_root = Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|id| id.stdout == b"0\n");
    let output = Command::new(std::env::var_os("GRIDLOOM_CHROMIUM").unwrap_or("chromium".into()))
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            folder.join("profile").display()
        ))
        .args(["--window-size=1280,900", "--dump-dom"])
        .arg(format!(
            "file://{}",
            folder.join("inspected.html").display()
        ))
        .output()
        .expect("chromium runs");
    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split_once("<body>").map_or("", |(_, body)| body);
    assert!(
        body.starts_with(&format!("{} charts, faults: []", page.charts().count())),
        "{body:.2000}"
    );
}
