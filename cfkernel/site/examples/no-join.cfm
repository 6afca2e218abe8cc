<cfset report = "not ready">

<cfthread name="writer">
    <cfset variables.report = "ready">
</cfthread>

<cfoutput>The report is #report#.</cfoutput>
