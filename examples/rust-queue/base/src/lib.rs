#[derive(Debug, PartialEq)]
pub enum Refusal {
    Empty,
}

pub struct Queue {
    items: Vec<u32>,
    limit: usize,
}

impl Queue {
    pub fn new(limit: usize) -> Self {
        Queue { items: Vec::new(), limit }
    }

    pub fn pop(&mut self) -> Result<u32, Refusal> {
        self.items.pop().ok_or(Refusal::Empty)
    }
}
