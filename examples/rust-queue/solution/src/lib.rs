#[derive(Debug, PartialEq)]
pub enum Refusal {
    Empty,
    Full,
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

    pub fn try_push(&mut self, item: u32) -> Result<(), Refusal> {
        if self.items.len() == self.limit {
            return Err(Refusal::Full);
        }
        self.items.push(item);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_past_the_limit() {
        let mut queue = Queue::new(1);
        assert_eq!(queue.try_push(1), Ok(()));
        assert_eq!(queue.try_push(2), Err(Refusal::Full));
    }
}
