//! A study as a job array under a real Slurm, which this test starts on loopback and stops again.

use std::fs::{self, File};
use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::Scratch;

/// Three daemons that keep all their state in one folder. Dropping it stops them.
struct Cluster {
    daemons: Vec<Child>,
    folder: tempfile::TempDir,
}

impl Cluster {
    fn start() -> Self {
        let mut cluster = Self {
            daemons: Vec::new(),
            folder: tempfile::tempdir().unwrap(),
        };
        cluster.configure();
        let at = |option: &str, name: &str| format!("--{option}={}", cluster.path(name).display());
        let munge = [
            ("key-file", "key"),
            ("socket", "munge.sock"),
            ("pid-file", "m.pid"),
            ("log-file", "m.log"),
            ("seed-file", "m.seed"),
        ];
        let munge = munge.map(|(option, name)| at(option, name));
        cluster.spawn(
            "munged",
            &[&["-F", "-f"], &munge.each_ref().map(String::as_str)[..]].concat(),
        );
        cluster.wait_until("munged listens", || cluster.path("munge.sock").exists());
        cluster.spawn("slurmctld", &["-D"]);
        cluster.spawn("slurmd", &["-D", "-N", "localhost"]);
        cluster.wait_until("the node is idle", || {
            cluster.output("sinfo", &["-h", "-o", "%t"]).trim() == "idle"
        });
        cluster
    }

    fn configure(&self) {
        let mut key = [0; 128];
        File::open("/dev/urandom")
            .unwrap()
            .read_exact(&mut key)
            .unwrap();
        fs::write(self.path("key"), key).unwrap();
        fs::set_permissions(self.path("key"), fs::Permissions::from_mode(0o600)).unwrap();
        ["state", "spool"]
            .iter()
            .for_each(|name| fs::create_dir(self.path(name)).unwrap());
        // Free ports keep it apart from any other Slurm on this machine.
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller, node] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let (folder, user) = (self.folder.path().display(), self.output("id", &["-un"]));
        let user = user.trim();
        let settings = format!(
            "ClusterName=local\n\
             SlurmctldHost=localhost(127.0.0.1)\n\
             SlurmctldPort={controller}\n\
             SlurmdPort={node}\n\
             CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\n\
             SlurmUser={user}\n\
             SlurmdUser={user}\n\
             AuthInfo=socket={folder}/munge.sock\n\
             StateSaveLocation={folder}/state\n\
             SlurmdSpoolDir={folder}/spool\n\
             SlurmctldPidFile={folder}/c.pid\n\
             SlurmdPidFile={folder}/d.pid\n\
             ProctrackType=proctrack/linuxproc\n\
             TaskPlugin=task/none\n\
             MpiDefault=none\n\
             MailProg=/bin/true\n\
             SlurmdParameters=config_overrides\n\
             SchedulerParameters=batch_sched_delay=0,sched_interval=1\n\
             SelectType=select/cons_tres\n\
             SelectTypeParameters=CR_CPU\n\
             NodeName=localhost NodeAddr=127.0.0.1 CPUs=2\n\
             PartitionName=main Nodes=localhost Default=YES State=UP\n"
        );
        fs::write(self.path("slurm.conf"), settings).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str, args: &[&str]) -> Command {
        let system = Path::new("/usr/sbin").join(program);
        let mut command = Command::new(if system.exists() {
            system
        } else {
            program.into()
        });
        command
            .args(args)
            .env("SLURM_CONF", self.path("slurm.conf"))
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
    }

    fn spawn(&mut self, program: &str, args: &[&str]) {
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.path("daemons.log"))
            .unwrap();
        let child = self
            .command(program, args)
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        self.daemons
            .push(child.unwrap_or_else(|error| panic!("cannot start {program}: {error}")));
    }

    fn output(&self, program: &str, args: &[&str]) -> String {
        String::from_utf8(self.command(program, args).output().unwrap().stdout).unwrap()
    }

    fn wait_until(&self, what: &str, mut done: impl FnMut() -> bool) {
        let start = Instant::now();
        while !done() {
            let log = || fs::read_to_string(self.path("daemons.log")).unwrap();
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "gave up waiting until {what}:\n{}",
                log()
            );
            sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            // Asked to stop, slurmctld takes its own helper process with it.
            let _ = Command::new("sh")
                .args(["-c", &format!("kill {}", daemon.id())])
                .status();
            let start = Instant::now();
            while matches!(daemon.try_wait(), Ok(None)) && start.elapsed() < Duration::from_secs(10)
            {
                sleep(Duration::from_millis(50));
            }
            let _ = daemon.kill();
            let _ = daemon.wait();
        }
    }
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_job_array_merges_into_the_local_result() {
    let scratch = Scratch::new();
    let file = "fixtures/studies/it's a $(suite) %j; \"really\".xml";
    scratch.write(
        file,
        scratch
            .read(super::SUITE)
            .replace("A suite", "A `suite`&#10;#SBATCH --hold"),
    );
    let study = |args: &[&str]| {
        scratch
            .run(&[&["study"], args, &[file, "--seed", "11"]].concat())
            .success()
    };
    let results = |args: &[&str]| {
        let json = study(&[args, &["--json"]].concat());
        [
            json,
            scratch.read("fixtures/studies/suite.csv"),
            scratch.read("fixtures/studies/suite-results.xml"),
        ]
    };
    let local = results(&["run", "--no-store"]);
    study(&[
        "plan",
        "--slurm",
        "--shards",
        "4",
        "--time",
        "5",
        "--partition",
        "main",
        "--sbatch",
        "comment=a #b",
        "-o",
        "job.sh",
    ]);

    let cluster = Cluster::start();
    let job = cluster.output(
        "sbatch",
        &["--parsable", scratch.path("job.sh").to_str().unwrap()],
    );
    assert!(
        job.trim().parse::<u32>().is_ok(),
        "sbatch refused:\n{}",
        scratch.read("job.sh")
    );
    let tasks = |states| cluster.output("squeue", &["-h", "-r", "-t", states, "-o", "%k"]);
    cluster.wait_until("all tasks have ended", || {
        tasks("completed,failed").lines().count() == 4
    });
    assert_eq!(tasks("completed"), "a #b\n".repeat(4));
    drop(cluster);

    fs::remove_file(scratch.path("fixtures/studies/suite.csv")).unwrap();
    assert!(results(&["merge"]) == local);
}
