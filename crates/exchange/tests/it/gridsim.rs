use std::fs;
use std::process::Command;

use gridloom_exchange::gridsim::{parse, parse_with_master, print};
use gridloom_model::Platform;

use crate::simgrid_oracle::run;
use crate::{assert_close, fixture, iconic, way};

#[test]
fn resources_routers_and_links_are_read_through_loops_and_methods() {
    let parsed = parse(&fixture("Campus.java")).unwrap();
    let (platform, warnings) = parsed.check().unwrap();
    assert!(warnings.is_empty(), "{warnings}");
    assert_eq!(platform.workers().len(), 12);
    assert!(
        platform
            .workers()
            .iter()
            .all(|worker| (worker.power, worker.cores) == (1800.0, 2))
    );
    let (links, latency, bandwidth) = way(&parsed.model, "ana", "lab2#8");
    assert_eq!(
        links,
        [
            "ana_link",
            "core",
            "trunk",
            "edge",
            "lab2_link:back",
            "lab2"
        ]
    );
    assert_close(latency, 0.004);
    assert_close(bandwidth, 100.0);
}

const WITHOUT_NETWORK: &str = r#"class A {
    public static void main(String[] args) {
        if (args.length > 1) { System.out.println("usage"); return; }
        int[] ratings = {300, 1_000 / 2};
        ArrayList<MachineList> all = new ArrayList<MachineList>();
        all.add(new MachineList());
        for (int rating : ratings) {
            PEList pes = new PEList();
            pes.add(new PE(0, rating)); pes.add(new PE(1, rating));
            ((MachineList) all.get(0)).add(new Machine(0, pes));
        }
        try { make("mixed", all.get(0)); } catch (Exception e) { e.printStackTrace(); }
        MachineList one = new MachineList();
        one.add(new Machine(0, 1, (int) 7.9));
        make("single", one);
    }
    static void make(String name, MachineList list) throws Exception {
        new gridsim.GridResource(name, 2e6, new ResourceCharacteristics("", "", list, ResourceCharacteristics.TIME_SHARED, 0, 0), null);
    }
}"#;

#[test]
fn unequal_machines_become_hosts_and_a_master_is_added_or_chosen() {
    let workers = |platform: &Platform| {
        platform
            .workers()
            .iter()
            .map(|w| format!("{} {} {}", w.name, w.cores, w.power))
            .collect::<Vec<_>>()
    };
    let parsed = parse(WITHOUT_NETWORK).unwrap();
    let (platform, warnings) = parsed.check().unwrap();
    assert_eq!(
        workers(&platform),
        ["mixed_0 2 300", "mixed_1 2 500", "single 1 7"]
    );
    assert!(
        ["time-shared", "a master `user` is added"]
            .iter()
            .all(|words| warnings.to_string().contains(words)),
        "{warnings}"
    );
    assert_close(way(&parsed.model, "user", "mixed_1").2, 2.0);

    let chosen = parse_with_master(WITHOUT_NETWORK, "single")
        .unwrap()
        .check()
        .unwrap()
        .0;
    assert_eq!(workers(&chosen), ["mixed_0 2 300", "mixed_1 2 500"]);
    assert!(
        parse_with_master(WITHOUT_NETWORK, "singel")
            .unwrap_err()
            .to_string()
            .contains("did you mean `single`?")
    );
}

#[test]
fn what_constants_do_not_decide_is_refused_with_its_line() {
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    #[rustfmt::skip]
    let cases = [
        ("1800", "Integer.parseInt(args[0])", "line 24, column 45: expected a rating that is given by literals or constants"),
        ("4 * lab", "new Random().nextInt(9)", "line 23, column 9: this code builds the grid with `Machine`"),
        ("lab <= 2", "lab <= args.length", "line 15, column 9: this code builds the grid"),
        ("machines.add(", "if (Math.random() > 0.5) continue; machines.add(", "line 24, column 13: this decides how a loop goes on"),
        ("MachineList machines =", "if (Math.random() > 0.5) size++; MachineList machines =", "line 23, column 9: this code builds"),
        ("ResourceCharacteristics kind", "machines.remove(0); ResourceCharacteristics kind", "expected a list of machines"),
        (r#"new Student("ana")"#, "Elsewhere.student()", "line 14, column 25: expected a resource, a user or a router"),
        ("return new GridResource", "if (Math.random() > 0.5) new Cloud(name, 1e6, kind); return new GridResource", "this code may make a resource"),
        ("core.attachHost(", "keep(", "line 35, column 9: the link of `ana` is never attached"),
        ("MachineList machines =", "lab(name, size); MachineList machines =", "nested deeper than the limit"),
        ("1800", &deep, "nested deeper than the limit"),
        ("MachineList machines =", "int[] a = new int[2000000000]; MachineList machines =", "limit of 20 million steps"),
        ("\"trunk_a\"", "\"trunk_a", "is not closed"),
        ("void main", "void start", "with a `main` method"),
    ];
    for (old, new, expected) in cases {
        let errors = parse(&fixture("Campus.java").replace(old, new))
            .unwrap_err()
            .to_string();
        assert!(errors.contains(expected), "{expected}\n{errors}");
    }
}

#[test]
fn an_export_imports_with_the_same_workers_and_latencies() {
    let model = iconic("lab.iconic");
    let again = parse(&print(&model).unwrap().text).unwrap().model;
    let speeds = |model| {
        Platform::new(model)
            .unwrap()
            .workers()
            .iter()
            .map(|w| (w.name.clone(), w.speed()))
            .collect::<Vec<_>>()
    };
    assert_eq!(speeds(&again), speeds(&model));
    for (to, latency) in [
        ("desktop", 0.001),
        ("rack#1", 0.001 + 0.002 + 0.001 + 0.0001),
    ] {
        assert_close(way(&again, "front", to).1, latency);
        assert_close(way(&again, "front", to).2, 100.0);
    }
}

/// Each class with the signatures that GridSim 5 documents. They only count the gridlets.
#[rustfmt::skip]
const API: &[(&str, &str, &str)] = &[
    ("gridsim", "GridSimCore", "{ String name; public String get_name() { return name; } public int get_id() { return 0; }
        protected void terminateIOEntities() {} public void body() {} }"),
    ("gridsim", "GridSim", "extends GridSimCore {
        static final List<GridSimCore> all = new ArrayList<>(); final Map<String, Integer> sent = new TreeMap<>();
        public GridSim(String name, Link link) throws Exception { this.name = name; all.add(this); }
        public static void init(int users, Calendar calendar, boolean trace) {}
        public static void startGridSimulation() { all.forEach(GridSimCore::body); }
        public static int getEntityId(String name) { return all.stream().map(e -> e.name).toList().indexOf(name); }
        public static double clock() { return 60; }
        public void gridSimHold(double seconds) {}
        protected boolean gridletSubmit(Gridlet gridlet, int id) { sent.merge(all.get(id).name, 1, Integer::sum); return true; }
        protected Gridlet gridletReceive() { return null; }
        protected void shutdownUserEntity() { System.out.println(sent); } }"),
    ("gridsim", "GridResource", "extends GridSimCore { public GridResource(String name, Link link, long seed, ResourceCharacteristics resource,
        double peak, double offPeak, double holiday, LinkedList<?> weekends, LinkedList<?> holidays) throws Exception { this.name = name; GridSim.all.add(this); } }"),
    ("gridsim", "ResourceCharacteristics", "{ public static final int SPACE_SHARED = 1;
        public ResourceCharacteristics(String architecture, String os, MachineList machines, int policy, double zone, double cost) {} }"),
    ("gridsim", "Machine", "{ public Machine(int id, int pes, int rating) {} }"),
    ("gridsim", "MachineList", "extends LinkedList<Machine> {}"),
    ("gridsim", "Gridlet", "{ public Gridlet(int id, double length, long input, long output) {} public void setUserID(int id) {} }"),
    ("gridsim.net", "Link", "{}"),
    ("gridsim.net", "SimpleLink", "extends Link { public SimpleLink(String name, double baud, double delay, int mtu) throws Exception {
        if (baud <= 0 || delay <= 0) throw new Exception(name); } }"),
    ("gridsim.net", "FIFOScheduler", "{ public FIFOScheduler(String name) throws Exception {} }"),
    ("gridsim.net", "Router", "{ public static int MAX_HOP_COUNT = 15; public void attachHost(GridSimCore entity, FIFOScheduler scheduler) {}
        public void attachRouter(Router other, Link link, FIFOScheduler here, FIFOScheduler there) {} }"),
    ("gridsim.net", "RIPRouter", "extends Router { public RIPRouter(String name, boolean trace) {} }"),
];

#[test]
#[ignore = "needs javac"]
fn an_export_compiles_against_the_documented_api_and_deals_every_task() {
    let folder = tempfile::tempdir().unwrap();
    let text = fixture("everything.iconic")
        .replace("big", r#""b\u0022"";@PARTS@""#)
        .replace(r#"to_"b"#, r#""to_b"#);
    let mut files = vec![
        (
            "any name.java".to_owned(),
            print(&gridloom_iconic::parse(&text).unwrap().model)
                .unwrap()
                .text,
        ),
        ("Campus.java".to_owned(), fixture("Campus.java")),
    ];
    for (package, class, body) in API {
        let source = format!(
            "package {package}; import java.util.*; import gridsim.*; import gridsim.net.*; public class {class} {body}"
        );
        files.push((format!("api/{class}.java"), source));
    }
    fs::create_dir(folder.path().join("api")).unwrap();
    for (name, source) in &files {
        fs::write(folder.path().join(name), source).unwrap();
    }
    run(Command::new("javac")
        .args(["-Xlint:all,-serial", "-Werror", "-d", "."])
        .args(files.iter().map(|file| &file.0))
        .current_dir(folder.path()));
    let output = run(Command::new("java")
        .arg("GridModel")
        .current_dir(folder.path()));
    // 500 tasks in rounds of 8: one for each of two hosts, and six for the cluster.
    assert_eq!(
        output,
        "portal: 500 gridlets in 0.0 s\n{b\\u0022\";@PARTS@=63, farm=374, old_pc=63}\n"
    );
}
