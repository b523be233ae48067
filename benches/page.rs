//! The status page's size and time while every pod fails, beside a scrape of the same exporter.
//!
//!     cargo bench --bench page [-- PODS]

#[path = "../tests/support/mod.rs"]
mod support;

#[expect(dead_code, reason = "each benchmark uses its own part")]
#[path = "cost/meter.rs"]
mod meter;

use meter::Meter;
use support::objects::Pod;
use support::{ApiServer, Exporter};

const ROUNDS: u32 = 3;
const TARGETS: [&str; 7] = [
    "/",
    "/?namespace=team-7&workload=app-145",
    "/?pod=app-145-3",
    "/?pod=app-misspelt",
    "/?q=app",
    "/?section=pods&page=100",
    "/status.json",
];

fn main() {
    let size = std::env::args().find_map(|argument| argument.parse().ok());
    let pods: usize = size.unwrap_or(100_000);
    let api = ApiServer::start();
    (0..pods).for_each(|number| api.put(crashed_pod(number)));
    api.compact();
    let exporter = api.exporter(&[]);
    let meter = Meter::of(&exporter.process.child);

    println!(
        "| Address | Size | Gzipped | CPU, of a scrape's | For the next reader | Peak memory so far |"
    );
    println!("|---|---:|---:|---:|---:|---:|");
    for target in TARGETS {
        // A scrape ends the sharing of a diagnosis, so the first reader after it pays for one.
        let mut seconds = [0.0; 3];
        for _ in 0..ROUNDS {
            for (sum, target) in seconds.iter_mut().zip(["/metrics", target, target]) {
                let before = meter.cpu_seconds();
                gzipped_bytes(&exporter, target);
                *sum += (meter.cpu_seconds() - before) / f64::from(ROUNDS);
            }
        }
        let [scrape, first, next] = seconds;
        println!(
            "| `{target}` | {} KiB | {} KiB | {first:.2} s, {:.2} | {next:.2} s, {:.2} | {:.0} MiB |",
            exporter.get(target, &[]).body.len() / 1024,
            gzipped_bytes(&exporter, target) / 1024,
            first / scrape,
            next / scrape,
            meter.peak_mib(),
        );
    }
    std::thread::scope(|scope| {
        let scraper = scope.spawn(|| {
            (0..ROUNDS)
                .map(|_| gzipped_bytes(&exporter, "/metrics"))
                .max()
        });
        while !scraper.is_finished() {
            gzipped_bytes(&exporter, "/?q=app");
        }
    });
    println!(
        "\nWith searches during scrapes, the peak is {:.0} MiB.",
        meter.peak_mib()
    );
    let verdict = format!("{} workloads down", pods.div_ceil(10));
    assert!(exporter.get("/", &[]).text().contains(&verdict));
}

/// Ten a workload, 200 a namespace, and 30 a node.
fn crashed_pod(number: usize) -> Pod {
    let workload = format!("app-{}", number / 10);
    Pod::new(&format!("{workload}-{}", number % 10))
        .owned_by("StatefulSet", &workload)
        .set("metadata.namespace", format!("team-{}", number / 200))
        .set("spec.nodeName", format!("node-{}", number / 30))
        .exited(3, 1)
}

fn gzipped_bytes(exporter: &Exporter, target: &str) -> usize {
    let reply = exporter.get(target, &[("Accept-Encoding", "gzip")]);
    assert_eq!(reply.status, 200);
    reply.body.len()
}
