//! The memory allocator, which this test binary has because it links the compiler.

use std::sync::mpsc;

#[test]
fn blocks_keep_their_bytes_as_they_grow_shrink_and_change_threads() {
    // In all this is more than the allocator's own region, and has sizes on both sides of its limit.
    let sizes = (0..19).flat_map(|power| (3..9).map(move |part| (part << power) / 4 + part % 3));
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        for fill in 1..=4u8 {
            let (sender, sizes) = (sender.clone(), sizes.clone());
            scope.spawn(move || {
                for size in sizes.filter(|&size| size > 0) {
                    drop(vec![fill; size]);
                    let mut block = vec![0u8; size];
                    assert!(block == [0].repeat(size), "{size} bytes are not cleared");
                    block.fill(fill);
                    block.extend_from_within(..);
                    block.truncate(size + size / 3);
                    block.shrink_to_fit();
                    sender.send((fill, block)).unwrap();
                }
            });
        }
    });
    drop(sender);
    for (fill, block) in receiver {
        assert!(block == [fill].repeat(block.len()), "{} bytes have changed", block.len());
    }
}

#[test]
fn a_block_is_as_aligned_as_its_type_asks() {
    #[derive(Clone)]
    #[repr(align(256))]
    struct Wide(u8);

    let narrow: Vec<_> = (1..100).map(|length| vec![0u128; length]).collect();
    assert!(narrow.iter().all(|it| it.as_ptr().is_aligned()));
    let mut wide = Vec::new();
    for number in 0..100 {
        wide.push(Wide(number));
        assert_eq!(std::hint::black_box(wide.as_ptr()).addr() % 256, 0);
    }
    assert!(wide.iter().map(|it| it.0).eq(0..100));
}
