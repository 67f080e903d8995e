//! Topic references. The injectors are tested in their real order, in `ce-messages`.

mod topics;
