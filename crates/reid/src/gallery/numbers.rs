//! The numbers that linking gives to a gallery's people.
//!
//! A person without a name is stored under their number. One with a name has the number as a former
//! name, so either erases them.

use std::collections::HashMap;

pub(crate) struct Numbers(HashMap<String, usize>);

impl Numbers {
    pub(crate) fn of(former_names: &[(String, String)]) -> Self {
        let mut numbers = HashMap::new();
        for (name, person) in former_names {
            if let Some(number) = number_named(name) {
                let least = numbers.entry(person.clone()).or_insert(number);
                *least = number.min(*least);
            }
        }
        Self(numbers)
    }

    /// `None` for somebody who was enrolled and has never been linked.
    pub(crate) fn get(&self, person: &str) -> Option<usize> {
        number_named(person).or_else(|| self.0.get(person).copied())
    }
}

/// The number that is written exactly as `name`, if it fits in 32 bits.
pub(crate) fn number_named(name: &str) -> Option<usize> {
    let number: u32 = name.parse().ok()?;
    (number.to_string() == name).then_some(number as usize)
}
