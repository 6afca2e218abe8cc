"use strict";(()=>{var c=/\/jupyter-lite\.json$|\/(files|api\/contents)\//,t=window.fetch.bind(window);window.fetch=(e,n)=>t(e,typeof e=="string"&&c.test(e)?{cache:"no-cache",...n}:n);})();
