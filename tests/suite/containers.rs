//! The heap keeps within a container's limit on memory.
//!
//! To make a cgroup takes privileges. So each test writes the files that Linux would show, and
//! changes the paths in the executable to lead to those.

use crate::memory::{OUT_OF_MEMORY, measure};
use crate::support::{Folder, ran};

const MIB: u64 = 1 << 20;

/// Keeps as many arrays of 64 KiB as its input says, and makes four times as much garbage. It
/// touches every page.
const HOARD: &str = "
    struct Node { next: Node, bytes: [byte] }
    fn filled(): [byte] {
        let bytes = new [byte](65000);
        for (page in 0..16) { bytes[page * 4096] = 1; }
        return bytes;
    }
    fn main(): int {
        let list: Node = null;
        out(1);
        for (i in 0..read_int()) {
            list = new Node { next: list, bytes: filled() };
            for (j in 0..4) { filled(); }
        }
        out(len(list.bytes));
        return 0;
    }";

/// An executable that looks for `mock/self/cgroup` and `mock/cgroupfs` in the current folder.
fn mocked() -> Vec<u8> {
    let folder = Folder::with("program.si", HOARD);
    folder.sic_line("--pipeline quick.ron program.si").ok();
    let mut bytes = folder.read("program");
    for (real, mock) in [("/proc/self/", "mock//self/"), ("/sys/fs/cgroup", "mock//cgroupfs")] {
        let is_there = |&at: &usize| bytes[at..].starts_with(real.as_bytes());
        let places: Vec<usize> = (0..bytes.len()).filter(is_there).collect();
        assert!(!places.is_empty(), "{real}");
        for at in places {
            bytes[at..][..mock.len()].copy_from_slice(mock.as_bytes());
        }
    }
    bytes
}

fn container(program: &[u8], cgroups: &str, files: &[(&str, String)]) -> Folder {
    let folder = Folder::with("program", program);
    folder.write("mock/self/cgroup", cgroups);
    for (name, text) in files {
        folder.write(&format!("mock/cgroupfs/{name}"), format!("{text}\n"));
    }
    folder.shell("chmod +x program").ok();
    folder
}

fn mib(count: u64) -> String {
    (count * MIB).to_string()
}

#[test]
fn the_least_room_of_any_cgroup_above_the_program_counts() {
    let (program, max, none) = (mocked(), || "max".to_owned(), || "9223372036854771712".to_owned());
    let version_1 = "5:cpu:/other\n4:memory:/docker/c1/job\n0::/\n";
    let in_use = |a, b| format!("file {}\n{a} {}\n{b} {}", mib(900), mib(70), mib(18));
    let layouts = [
        ("0::/\n", vec![("memory.max", mib(24))]),
        ("0::/a/b c\n", vec![("a/b c/memory.max", mib(24)), ("a/memory.max", max())]),
        ("0::/a/b/c\n", vec![("a/b/c/cgroup.procs", mib(0)), ("a/memory.max", mib(24))]),
        ("0::/a/b\n", vec![("a/b/memory.max", mib(500)), ("memory.max", mib(24))]),
        ("0::/\n", vec![("memory.max", mib(104)), ("memory.stat", in_use("anon", "shmem"))]),
        (version_1, vec![("memory/memory.limit_in_bytes", mib(24))]),
        (version_1, vec![("memory/job/memory.limit_in_bytes", mib(24))]),
        (
            version_1,
            vec![
                ("memory/docker/c1/job/memory.limit_in_bytes", none()),
                ("memory/docker/memory.limit_in_bytes", mib(104)),
                ("memory/docker/memory.stat", in_use("total_rss", "total_shmem")),
            ],
        ),
        (version_1, vec![("memory/memory.stat", format!("hierarchical_memory_limit {}", mib(24)))]),
    ];
    for (cgroups, files) in layouts {
        let folder = container(&program, cgroups, &files);
        assert_eq!(folder.shell("echo 160 | ./program"), ran(0, "1\n65000\n", ""), "{files:?}");
        let hoarding = folder.shell("echo 1600 | ./program");
        assert_eq!(hoarding, ran(101, "1\n", OUT_OF_MEMORY), "{files:?}");
    }
}

#[test]
fn garbage_is_collected_before_the_limit_is_reached() {
    let mut folder = container(&mocked(), "0::/\n", &[("memory.max", mib(48))]);
    // With no limit, the heap would grow to twice the 33 MB that are live.
    folder.write("input", "510");
    folder.input = Some(folder.path("input"));
    let (printed, peak) = measure(&folder, "");
    assert_eq!(printed, "1\n65000");
    assert!((33..48).contains(&peak), "it took {peak} MB");
}

#[test]
fn no_limit_is_taken_from_other_cgroups_or_from_files_that_make_no_sense() {
    let (program, long) = (mocked(), format!("0::{}\n", "/a".repeat(20_000)));
    let files =
        [("b/memory.max", mib(1)), ("a/memory.max", "max".into()), ("memory.max", "".into())];
    for cgroups in ["0::/a\n", "", "0::", "1:cpu:/b\n", "4:memory:/b\n", &long] {
        let folder = container(&program, cgroups, &files);
        assert_eq!(folder.shell("echo 160 | ./program").ok(), "1\n65000\n");
    }
}
