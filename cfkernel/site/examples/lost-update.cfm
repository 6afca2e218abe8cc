request.visits = 0;

thread name="aina" {
    request.visits++;
}
thread name="ben" {
    request.visits++;
}

thread action="join" name="aina,ben";
writeOutput("Visits: #request.visits#");
