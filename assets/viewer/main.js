/** The viewer's entry point. */

performance.mark("flamereport:ready");
