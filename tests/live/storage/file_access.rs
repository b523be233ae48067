//! Reads and edits a state file from outside, while no exporter has it open.

use std::collections::BTreeMap;
use std::path::Path;

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, TableHandle};
use serde_json::Value;

const PARTS: TableDefinition<&str, &[u8]> = TableDefinition::new("parts");

/// Changes one of the file's named JSON values.
pub fn edit_part(file: &Path, name: &str, change: impl FnOnce(&mut Value)) {
    let database = Database::open(file).unwrap();
    let transaction = database.begin_write().unwrap();
    {
        let mut parts = transaction.open_table(PARTS).unwrap();
        let mut part = serde_json::from_slice(parts.get(name).unwrap().unwrap().value()).unwrap();
        change(&mut part);
        parts.insert(name, part.to_string().as_bytes()).unwrap();
    }
    transaction.commit().unwrap();
}

/// Every part by its name, and every row as `table/id`.
pub fn contents(file: &Path) -> BTreeMap<String, Value> {
    let database = Database::open(file).unwrap();
    let transaction = database.begin_read().unwrap();
    let parse = |json: &[u8]| serde_json::from_slice(json).unwrap();
    let mut contents = BTreeMap::new();
    for part in transaction.open_table(PARTS).unwrap().iter().unwrap() {
        let (name, json) = part.unwrap();
        contents.insert(name.value().to_owned(), parse(json.value()));
    }
    let tables = transaction.list_tables().unwrap();
    for table in tables.filter(|table| table.name() != PARTS.name()) {
        let definition = TableDefinition::<u64, &[u8]>::new(table.name());
        for row in transaction.open_table(definition).unwrap().iter().unwrap() {
            let (id, json) = row.unwrap();
            contents.insert(
                format!("{}/{}", table.name(), id.value()),
                parse(json.value()),
            );
        }
    }
    contents
}
