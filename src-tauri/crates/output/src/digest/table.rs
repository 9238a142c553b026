//! A hash table of fixed size that forgets its rarest entries when full.

const WAYS: usize = 4;

pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

#[derive(Clone, Copy, Default)]
pub struct Entry<T> {
    tag: u32,
    pub count: u32,
    pub value: T,
}

/// Keys must be well mixed.
pub struct Table<T> {
    buckets: Vec<[Entry<T>; WAYS]>,
}

impl<T: Copy + Default> Table<T> {
    pub fn new(entries: usize) -> Self {
        Self { buckets: vec![[Entry::default(); WAYS]; (entries / WAYS).next_power_of_two()] }
    }

    /// Counts one more sighting of `key`.
    pub fn see(&mut self, key: u64) -> &mut Entry<T> {
        let (bucket, tag) = self.place(key);
        let bucket = &mut self.buckets[bucket];
        let way = bucket.iter().position(|entry| entry.tag == tag).unwrap_or_else(|| {
            let rarest = (0..WAYS).min_by_key(|&way| bucket[way].count).unwrap_or(0);
            bucket[rarest] = Entry { tag, ..Entry::default() };
            rarest
        });
        bucket[way].count = bucket[way].count.saturating_add(1);
        &mut bucket[way]
    }

    pub fn get(&self, key: u64) -> Option<&Entry<T>> {
        let (bucket, tag) = self.place(key);
        self.buckets[bucket].iter().find(|entry| entry.tag == tag)
    }

    /// For a key that was seen: at least 1, even if it has been forgotten.
    pub fn count(&self, key: u64) -> u32 {
        self.get(key).map_or(1, |entry| entry.count)
    }

    fn place(&self, key: u64) -> (usize, u32) {
        (key as usize & (self.buckets.len() - 1), (key >> 32) as u32 | 1)
    }
}
