//! An Alertmanager that sends to a webhook in this process.

use std::io::{BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::prometheus::Server;
use crate::support::{items, request_head};

pub struct Alertmanager {
    server: Server,
    webhook: Webhook,
}

impl Alertmanager {
    /// It sends each alert at once, and by itself.
    pub fn start() -> Self {
        let webhook = Webhook::start();
        let configuration = json!({
            "route": {"receiver": "webhook", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"},
            "receivers": [{"name": "webhook", "webhook_configs": [{"url": webhook.url}]}],
        });
        Self::with_configuration(&configuration, webhook)
    }

    pub fn with_configuration(configuration: &Value, webhook: Webhook) -> Self {
        let mut command = Command::new("prometheus-alertmanager");
        command.args(["--storage.path=data", "--cluster.listen-address="]);
        Self {
            server: Server::start(&mut command, configuration),
            webhook,
        }
    }

    pub fn address(&self) -> &str {
        &self.server.address
    }

    /// What has reached the webhook, each with its `receiver` and its `alerts`.
    pub fn messages(&self) -> Vec<Value> {
        self.webhook.messages.lock().unwrap().clone()
    }

    /// The alerts that have reached the webhook.
    pub fn delivered(&self) -> Vec<Value> {
        let messages = self.messages();
        let alerts = messages
            .iter()
            .flat_map(|message| items(&message["alerts"]));
        alerts.cloned().collect()
    }
}

pub struct Webhook {
    pub url: String,
    messages: Arc<Mutex<Vec<Value>>>,
}

impl Webhook {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let messages = Arc::<Mutex<Vec<Value>>>::default();
        let shared = messages.clone();
        std::thread::spawn(move || {
            // Alertmanager repeats a delivery that fails.
            for message in listener
                .incoming()
                .filter_map(|stream| receive(&stream.ok()?))
            {
                shared.lock().unwrap().push(message);
            }
        });
        Self { url, messages }
    }
}

/// Answers one request, and gives its body.
fn receive(mut stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let head = request_head(&mut reader);
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("Content-Length: "))?
        .parse()
        .ok()?;
    let message = serde_json::from_reader(reader.take(length)).ok()?;
    stream
        .write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        .ok()?;
    Some(message)
}
