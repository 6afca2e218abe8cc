thread name="aina" {
    lock name="pen" timeout=5 {
        lock name="paper" timeout=5 {
            thread.wrote = true;
        }
    }
}
thread name="ben" {
    lock name="paper" timeout=5 {
        lock name="pen" timeout=5 {
            thread.wrote = true;
        }
    }
}

thread action="join" name="aina,ben";
writeOutput("Aina: #aina.status#. ");
writeOutput("Ben: #ben.status#.");
