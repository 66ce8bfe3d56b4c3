//! Measures and ends all the processes below this one.

use std::fs;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

use super::RunFailure;
use crate::spec::Limits;

/// The time between two readings.
const INTERVAL: Duration = Duration::from_millis(30);

const MOST_PROCESSES: usize = 256;

/// A process, as `/proc/PID/stat` describes it. See proc_pid_stat(5).
struct Process {
    pid: Pid,
    parent: i32,
    /// Whether it is running, or waits only for a processor or a disk.
    is_busy: bool,
    /// Its processor time, with that of the children that it has waited for.
    ticks: u64,
    resident_pages: u64,
}

impl Process {
    fn read(pid: Pid) -> Option<Process> {
        let stat = fs::read(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // Field 2 is its name, which may hold anything.
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        Some(Process {
            pid,
            parent: number(4)? as i32,
            is_busy: matches!(*fields.first()?, "R" | "D"),
            ticks: (14..=17).map(number).sum::<Option<_>>()?,
            resident_pages: number(24)?,
        })
    }

    /// The state of a process is only that of its first thread.
    fn has_busy_thread(&self) -> bool {
        self.is_busy
            || processes_in(&format!("/proc/{}/task", self.pid.as_raw_nonzero()))
                .any(|thread| thread.is_busy)
    }
}

fn processes_in(folder: &str) -> impl Iterator<Item = Process> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        Process::read(Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?)
    })
}

fn descendants() -> Vec<Process> {
    let mut children: FxHashMap<i32, Vec<Process>> = FxHashMap::default();
    for process in processes_in("/proc") {
        children.entry(process.parent).or_default().push(process);
    }
    let (mut found, mut parents) = (Vec::new(), vec![getpid()]);
    while let Some(parent) = parents.pop() {
        let more = children.remove(&parent.as_raw_nonzero().get()).unwrap_or_default();
        parents.extend(more.iter().map(|child| child.pid));
        found.extend(more);
    }
    found
}

/// Kills every descendant, also those that are born meanwhile.
pub fn kill_all() {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => {
                // One that has just ended cannot be killed, and need not be.
                descendants()
                    .iter()
                    .for_each(|process| _ = kill_process(process.pid, Signal::KILL));
                std::thread::sleep(Duration::from_millis(1));
            }
            // There is no child left.
            Err(_) => return,
        }
    }
}

/// Adds up what the descendants use.
///
/// Their time is what they spend on a processor or all asleep. Waiting for a processor is free,
/// so that a busy machine costs no marks.
pub struct Meter {
    limits: Limits,
    last_reading: Instant,
    asleep: Duration,
}

impl Meter {
    pub fn new(limits: Limits) -> Meter {
        Meter { limits, last_reading: Instant::now(), asleep: Duration::ZERO }
    }

    /// The limit that they have passed, if it is time to look.
    pub fn read(&mut self) -> Option<RunFailure> {
        let elapsed = self.last_reading.elapsed();
        if elapsed < INTERVAL {
            return None;
        }
        let processes = descendants();
        self.last_reading = Instant::now();
        if !processes.iter().any(Process::has_busy_thread) {
            // If this reading is late, they may have been waiting for the supervisor.
            self.asleep += elapsed.min(2 * INTERVAL);
        }
        let ticks: u64 = processes.iter().map(|process| process.ticks).sum();
        let time = self.asleep + Duration::from_millis(1000 * ticks / clock_ticks_per_second());
        let pages: u64 = processes.iter().map(|process| process.resident_pages).sum();

        let Limits { seconds, memory_mib, .. } = self.limits;
        if processes.len() > MOST_PROCESSES {
            Some(RunFailure::Processes)
        } else if pages * page_size() as u64 > u64::from(memory_mib) << 20 {
            Some(RunFailure::Memory(memory_mib))
        } else {
            (time > Duration::from_secs(seconds.into())).then_some(RunFailure::Time(seconds))
        }
    }
}
