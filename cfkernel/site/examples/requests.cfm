%%cfc Till
component {
    function bill(price) {
        total = price * 2;
        return total;
    }
}

%%cfml
application.till = new Till();

%%cfml --requests 2
price = url.request * 10;
total = application.till.bill(price);
writeOutput("2 x #price# = #total#. ");
